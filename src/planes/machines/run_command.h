// Running a script on a machine through Azure's agent, so that no SSH is needed.
#pragma once

#include <string>

#include "planes/machines/live_machines.h"

namespace azkctl::planes {

// Returns what the script printed. If it fails, the error holds the end of the machine's bootstrap log.
Result<std::string> run_script(const Session& session, const Machine& machine, const bootstrap::Script& script);

}  // namespace azkctl::planes
