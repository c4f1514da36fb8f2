// The output of `terraform show -json`: developer.hashicorp.com/terraform/internals/json-format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "convert/terraform/configuration.h"

namespace azkctl::convert {

// With these, reading takes less than 1 GiB. docs/reference/limits.md states them.
inline constexpr std::size_t largest_shown = std::size_t{128} << 20U;
inline constexpr std::size_t most_shown_resources = 50'000;
inline constexpr std::size_t most_values_in_part = 1'000'000;  // One resource of Azure, or the configuration.

enum class Action { Keep, Create, Update, Delete, DeleteThenCreate, CreateThenDelete };

// What a plan does to one managed resource. One that Terraform only imports, moves or forgets is kept.
struct ResourceChange {
  std::string address;  // On both sides, also if it has moved.
  Action action = Action::Keep;
  std::string reason;                      // Its `action_reason`, as `replace_because_tainted`.
  std::vector<std::string> replace_paths;  // As `network_profile[0].service_cidr`.
};

// Only the resources of azurerm and azapi have their arguments. What the provider is yet to compute is absent.
struct Shown {
  std::string file;
  bool is_plan = false;     // Otherwise it is a state, which is the same on both sides.
  bool is_complete = true;  // Otherwise -target or a deferred change leaves work for a further plan.
  Configuration before;
  Configuration after;
  std::vector<ResourceChange> changes;
};

// "-" is standard input. Each thing that is often mistaken for this output fails with its own cause.
Result<Shown> read_shown(const std::string& path);
// With `files`, if those are in the path's folder or the current one.
Result<Shown> read_shown_with_files(const std::string& path, const Variables& variables);

Result<Shown> parse_shown(std::string_view text, const std::string& file);

}  // namespace azkctl::convert
