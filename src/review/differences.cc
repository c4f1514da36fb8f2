#include "review/differences.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/secrets/detection.h"
#include "convert/azurerm.h"
#include "convert/terraform/reader.h"

namespace azkctl::review {
namespace {

using hcl::Kind;

bool is_block(const hcl::Value& value) { return value.items().size() == 1 && value.items()[0].is(Kind::Object); }

std::string dotted(std::string_view outer, std::string_view key) {
  return outer.empty() ? std::string(key) : fmt::format("{}.{}", outer, key);
}

void compare(const hcl::Value& from, const hcl::Value& to, const std::string& argument, bool is_azurerm,
             Differences& found) {
  const bool is_known = to.first_unknown() == nullptr;
  if (is_known && ((is_azurerm && is_unset(from) && is_unset(to)) || hcl::to_json(from) == hcl::to_json(to))) return;
  const auto inside = [&](const hcl::Value& value) { return is_azurerm && is_block(value) ? value.items()[0] : value; };
  const hcl::Value old_inside = inside(from);
  const hcl::Value new_inside = inside(to);
  if (!old_inside.is(Kind::Object) || !new_inside.is(Kind::Object)) found.push_back({argument, "", from, to, is_known});
  if (to.is(Kind::Unknown)) return;
  std::set<std::string_view> keys(std::from_range, old_inside.entries() | std::views::keys);
  keys.insert_range(new_inside.entries() | std::views::keys);
  for (const std::string_view key : keys)
    compare(old_inside[key], new_inside[key], dotted(argument, key), is_azurerm, found);
}

// An id by its last name. Empty if it cannot be shown.
std::string shown_value(const hcl::Value& value, const std::string& argument) {
  constexpr std::size_t widest = 60;
  if (!value.is(Kind::Unknown) && is_unset(value) && !value.is(Kind::Bool)) return "null";
  if (value.first_unknown() != nullptr) return "(known after apply)";
  if (value.depth() > 1 || value.is(Kind::Object) ||
      !secrets::detected_in(hcl::to_json(value), core::child_pointer("", core::split(argument, '.').back())).empty())
    return {};
  const bool is_id = value.text.starts_with("/subscriptions/");
  const std::string text = core::dump(is_id ? Json(".../" + ResourceId(value.text).name()) : hcl::to_json(value));
  return text.size() <= widest ? text : "";
}

// developer.hashicorp.com/terraform/internals/json-format#change-representation
constexpr auto reasons = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"replace_because_tainted", "it is tainted"},
    {"replace_by_request", "-replace asks for it"},
    {"replace_by_triggers", "replace_triggered_by asks for it"},
    {"delete_because_no_resource_config", "its block is gone; if it was renamed, add a `moved` block"},
    {"delete_because_no_module", "its module is gone; if the module was renamed, add a `moved` block"},
    {"delete_because_wrong_repetition", "its count or for_each was added or removed; add a `moved` block to keep it"},
    {"delete_because_count_index", "count no longer reaches its index"},
    {"delete_because_each_key", "for_each no longer has its key"},
    {"delete_because_no_move_target", "a `moved` block leads to no resource"},
});

std::string without_indexes(std::string path) {
  for (std::size_t at = path.find('['); at != std::string::npos; at = path.find('['))
    path.erase(at, std::min(path.find(']', at), path.size()) - at + 1);
  return path;
}

}  // namespace

bool is_at_or_below(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) && (path.size() == outer.size() || path[outer.size()] == '.');
}

Cause Difference::cause() const {
  if (from.holds_secret() || to.holds_secret()) return {argument};
  Cause both{argument, shown_value(from, argument), shown_value(to, argument)};
  return both.from.empty() || both.to.empty() || both.from == both.to ? Cause{argument} : both;
}

Differences azurerm_differences(const hcl::Value& from, const hcl::Value& to, config::ArmBody body) {
  const std::vector<convert::Row>& rows = convert::rows_of(body == config::ArmBody::Cluster ? "cluster" : "pool");
  Differences found;
  compare(from, to, "", true, found);
  for (Difference& each : found) {
    const auto row = std::ranges::find(rows, each.argument, &convert::Row::argument);
    if (row != rows.end()) each.pointer = row->pointer;
    if (each.argument.starts_with("service_principal.")) each.pointer = "/properties/servicePrincipalProfile";
  }
  return found;
}

Differences azapi_differences(const hcl::Value& from, const hcl::Value& to, std::string_view root) {
  Differences found;
  compare(from, to, "", false, found);
  for (Difference& each : found) {
    if (!root.empty() && !each.lies_within(root)) continue;
    each.pointer = root.empty() ? "/properties/" + each.argument : each.argument.substr(root.size());
    std::ranges::replace(each.pointer, '.', '/');
  }
  return found;
}

bool is_unset(const hcl::Value& value) { return convert::is_unset(value, true); }

const hcl::Value& argument_at(const hcl::Value& block, std::string_view path) {
  const hcl::Value* value = &block;
  for (const std::string_view key : core::split(path, '.'))
    value = &(is_block(*value) ? value->items()[0] : *value)[key];
  return *value;
}

std::string open_text(const hcl::Value& value) { return value.is(Kind::Text) && !value.secret ? value.text : ""; }

std::vector<Cause> causes_of(const convert::ResourceChange& change, const Differences& differences) {
  std::vector<Cause> causes;
  for (const auto& [reason, words] : reasons) {
    if (reason == change.reason) causes.push_back({std::string(words)});
  }
  for (const std::string& path : change.replace_paths) {
    const std::string argument = without_indexes(path);
    const auto difference = std::ranges::find(differences, argument, &Difference::argument);
    if (!std::ranges::contains(causes, argument, &Cause::what))
      causes.push_back(difference != differences.end() ? difference->cause() : Cause{argument});
  }
  return causes;
}

}  // namespace azkctl::review
