#include "blueprint/changes.h"

#include "base/core/azure_types.h"

namespace azkctl::blueprint {
namespace {

constexpr std::string_view changes_text =
#include "blueprint/changes.txt.inc"
    ;

std::string without_indexes(std::string_view path) {
  std::string bare;
  for (const char c : path) {
    if (!bare.ends_with('[') || c == ']') bare += c;
  }
  return bare;
}

bool starts_path(std::string_view key, std::string_view path) {
  return path.starts_with(key) && (path == key || std::string_view(".[ ").contains(path[key.size()]));
}

}  // namespace

std::vector<Change> change_table() {
  constexpr auto ways = config::words("in place", "roll", "replace", "refuse");
  std::vector<Change> table;
  for (const std::string_view line : core::split(changes_text, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> cells = core::split(line, '|');
    const auto kind = std::ranges::find(ways, core::trim(cells.at(2))) - ways.begin();
    table.push_back(
        {core::trim(cells[0]), core::trim(cells[1]), static_cast<ChangeKind>(kind), core::trim(cells.at(3))});
  }
  return table;
}

std::optional<Change> change_of(std::string_view path, config::Plane plane) {
  static const std::vector<Change> table = change_table();
  const std::string bare = without_indexes(path);
  std::optional<Change> found;
  for (const Change& row : table) {
    if (!starts_path(row.key, bare) || (found && found->key.size() > row.key.size())) continue;
    if (row.planes == "all" || core::contains_ignoring_case(row.planes, format_as(plane))) found = row;
  }
  return found;
}

void apply_change_table(engine::Graph& graph, config::Plane plane) {
  for (engine::Resource& resource : graph) {
    for (engine::Field& field : resource.fields) {
      const std::optional<Change> change = field.origin.empty() ? std::nullopt : change_of(field.origin, plane);
      if (!change) continue;
      if (change->kind == ChangeKind::Refuse) field.remedy = change->remark;
      if (change->kind == ChangeKind::Replace) field.node_impact = engine::NodeImpact::Replace;
      // AKS upgrades its control plane without touching a node.
      if (change->kind == ChangeKind::Roll && !resource.id.is_a(types::managed_cluster))
        field.node_impact = engine::NodeImpact::Roll;
    }
  }
}

}  // namespace azkctl::blueprint
