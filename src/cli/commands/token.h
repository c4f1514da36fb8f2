// `azkctl token` as the login plugin of a kubeconfig.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "job/session.h"

namespace azkctl::cli {

// With the cloud and the way to sign in of this run. It lacks `token`.
EntraLogin token_plugin(const Context& context, const process::Program& helm);

}  // namespace azkctl::cli
