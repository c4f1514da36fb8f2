// Runs run commands and extensions, through agent.py.
#pragma once

#include <stop_token>

#include "local/azure/compute/guest.h"
#include "local/sandbox/sandbox.h"

namespace azkctl::local::sandbox {

// Waits for a machine that is off, within the job's timeout. The outcome means nothing once `stop` has fired.
azure::GuestOutcome run_job(const Sandbox& sandbox, const azure::GuestJob& job, const std::stop_token& stop);

}  // namespace azkctl::local::sandbox
