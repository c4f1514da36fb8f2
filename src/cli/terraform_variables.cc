#include "cli/terraform_variables.h"

#include "cli/command.h"
#include "cli/environment.h"

namespace azkctl::cli {

Result<convert::Variables> terraform_variables(std::vector<std::string> files, std::vector<std::string> settings) {
  if (!std::ranges::all_of(settings, [](const std::string& each) { return each.contains('='); }))
    return fail("--var takes NAME=VALUE", "for example, --var location=westeurope", wrong_usage);
  convert::Variables variables{.files = std::move(files),
                               .settings = std::move(settings),
                               .workspace = variable("TF_WORKSPACE"),
                               .subscription = variable("ARM_SUBSCRIPTION_ID")};
  constexpr std::string_view prefix = "TF_VAR_";
  for (const std::string_view setting : environment_entries()) {
    if (setting.starts_with(prefix) && setting.contains('='))
      variables.environment.emplace_back(setting.substr(prefix.size()));
  }
  return variables;
}

}  // namespace azkctl::cli
