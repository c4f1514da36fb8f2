#include "cli/variables.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/environment.h"

namespace azkctl::cli {

Result<config::Variables> declared_variables(const Context& context) {
  config::Variables variables;
  for (const std::string& setting : context.variables) {
    const std::string name = setting.substr(0, setting.find('='));
    // What is no name may be a secret in the wrong place, so it is not repeated.
    if (!config::is_variable_name(name)) {
      return fail("--var takes NAME=VALUE or NAME", "a name has letters, digits and '_', and no digit first",
                  wrong_usage);
    }
    const bool is_given = name.size() < setting.size();
    const std::string value = is_given ? setting.substr(name.size() + 1) : variable(name.c_str());
    // A CI system gives a secret that it does not have as empty text.
    if (!is_given && value.empty()) {
      if (std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; })) {
        return fail("a --var names what the environment lacks, or has empty", "write --var NAME, and not --var $NAME",
                    wrong_usage);
      }
      return fail(fmt::format("--var {0}: the environment has no {0}, or it is empty", name),
                  fmt::format("set it, or write --var {}=VALUE", name), wrong_usage);
    }
    if (core::parse_json(core::dump(value)) != Json(value))
      return fail(fmt::format("--var {}: the value is not UTF-8", name), {}, wrong_usage);
    variables[name] = value;
  }
  return variables;
}

}  // namespace azkctl::cli
