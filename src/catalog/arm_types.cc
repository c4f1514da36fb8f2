#include "catalog/arm_types.h"

#include <array>
#include <ranges>

#include "base/core/text.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

constexpr std::string_view arm_resources_csv =
#include "data/arm_resources.csv.inc"
    ;
constexpr std::string_view arm_types_text =
#include "data/arm_types.txt.inc"
    ;

std::optional<int> type_number(std::string_view cell) {
  return core::parse_integer(cell).transform([](std::int64_t number) { return static_cast<int>(number); });
}

}  // namespace

ArmType arm_type(int number) {
  static const std::vector<std::string_view> lines = core::split(arm_types_text, '\n');
  constexpr auto kinds =
      std::to_array<std::string_view>({"any", "text", "switch", "number", "words", "list", "object"});
  const std::vector<std::string_view> cells = core::split(lines.at(number), '|');
  ArmType type{.kind = static_cast<ArmType::Kind>(std::ranges::find(kinds, cells[0]) - kinds.begin())};
  if (type.kind == ArmType::Kind::Number) {
    type.least = core::parse_integer(cells.at(1));
    type.most = core::parse_integer(cells.at(2));
  }
  if (type.kind == ArmType::Kind::Words) type.words.assign(cells.begin() + 1, cells.end());
  if (type.kind == ArmType::Kind::List) type.element = type_number(cells.at(1));
  if (type.kind != ArmType::Kind::Object) return type;
  for (const std::string_view cell : cells | std::views::drop(1)) {
    const std::size_t space = cell.rfind(' ');
    const ArmType::Property property{cell.substr(0, space), type_number(cell.substr(space + 1))};
    if (property.name == "*") {
      type.element = property.type;
    } else {
      type.properties.push_back(property);
    }
  }
  return type;
}

std::optional<ResourceType> resource_type(std::string_view name) {
  const std::vector<std::string_view> rows =
      rows_starting(after_first_line(arm_resources_csv), std::string(name) + ",");
  if (rows.empty()) return std::nullopt;
  const std::vector<std::string_view> cells = core::split(rows[0], ',');
  return ResourceType{cells.at(1), type_number(cells.at(2)).value_or(0)};
}

}  // namespace azkctl::catalog
