// Finding tofu or terraform for extras/provisioner, and giving it our cloud and login.
#pragma once

#include "cli/carry_out.h"

namespace azkctl::cli {

// Adds a step to the job for each cluster whose provisioner has anything to do.
Result<> add_provisioners(const Context& context, Prepared& prepared);

}  // namespace azkctl::cli
