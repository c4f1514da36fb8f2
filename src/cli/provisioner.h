// Finding tofu or terraform for extras/provisioner, and giving it our cloud and login.
#pragma once

#include "cli/command.h"
#include "job/session.h"

namespace azkctl::cli {

Result<process::Program> terraform_for(const Context& context, const Target& target);

}  // namespace azkctl::cli
