// What Terraform itself would take from the command line and the environment.
#pragma once

#include <string>
#include <vector>

#include "convert/terraform/configuration.h"

namespace azkctl::cli {

// `files` and `settings` are the values of --var-file and --var.
Result<convert::Variables> terraform_variables(std::vector<std::string> files, std::vector<std::string> settings);

}  // namespace azkctl::cli
