#include "convert/azurerm.h"

#include <map>

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "convert/draft.h"
#include "engine/compare.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view aks_rows =
#include "convert/azurerm_aks.txt.inc"
    ;
constexpr std::string_view machine_rows =
#include "convert/azurerm_machines.txt.inc"
    ;

Row row_from(std::string_view line) {
  const std::vector<std::string_view> words = cells_of(line);
  Row row{.argument = words[0] == "-" ? "" : words[0]};
  if (words[1] == "!") row.refusal = core::trim(line.substr(line.find('!') + 1));
  if (words[1] == "!" || words[1] == "-") return row;
  row.pointer = std::string(words[1].starts_with('/') ? "" : "/properties/").append(words[1]);
  if (words.size() > 2) row.form = words[2];
  for (const std::string_view word : words) {
    if (word.starts_with('=')) row.fallback = word.substr(1);
  }
  row.is_old = std::ranges::contains(words, "old");
  row.counts_zero = std::ranges::contains(words, "zero");
  return row;
}

std::string_view form_of(const config::ArmKey& key, std::string_view argument) {
  using enum config::Shape::Kind;
  const config::ArmPlace& arm = key.key->about.arm;
  const config::Shape::Kind kind = key.key->shape->kind;
  if (kind == List || key.usual_in_arm().is_array()) return "list";
  if (!arm.words.empty()) return "text";
  if (kind == Object) return argument.contains("enable") ? "flag" : "block";
  if (arm.as_text) return "spelled";
  return kind == Boolean ? "flag" : kind == Integer || kind == Number ? "number" : kind == Map ? "map" : "text";
}

// Azure has a default for these and azurerm has none, so to leave one out would have Terraform replace the pool.
constexpr auto without_default = config::words("eviction_policy", "upgrade_settings.drain_timeout_in_minutes");

void add_rows_of_keys(std::vector<Row>& rows, config::ArmBody body) {
  for (const config::ArmKey& key : config::arm_keys(body)) {
    const Json usual = std::ranges::contains(without_default, key.key->about.arm.azurerm) ? Json() : key.usual_in_arm();
    bool is_old = false;
    for (const std::string_view argument : core::split(key.key->about.arm.azurerm, ' ')) {
      rows.push_back({.argument = argument,
                      .pointer = key.pointer,
                      .form = form_of(key, argument),
                      .fallback = usual.is_null() || usual.is_string() ? core::text_at(usual, "") : core::dump(usual),
                      .is_old = std::exchange(is_old, true),
                      .counts_zero = key.key->about.arm.takes_zero,
                      .key = &key});
    }
  }
}

using RowsByTable = std::map<std::string_view, std::vector<Row>>;

RowsByTable read_tables() {
  RowsByTable tables;
  std::vector<std::string_view> heading;
  for (const std::string_view text : {aks_rows, machine_rows}) {
    for (const std::string_view line : core::split(text, '\n')) {
      if (line.starts_with('[')) {
        heading = core::split(line.substr(1, line.size() - 2), ' ');
      } else if (!line.empty() && !line.starts_with('#')) {
        const Row row = row_from(line);
        for (const std::string_view table : heading) tables[table].push_back(row);
      }
    }
  }
  add_rows_of_keys(tables["cluster"], config::ArmBody::Cluster);
  add_rows_of_keys(tables["pool"], config::ArmBody::Pool);
  return tables;
}

}  // namespace

std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells;
  cells.reserve(4);
  for (std::size_t start = line.find_first_not_of(' '); start != std::string_view::npos;) {
    const std::size_t end = line.find(' ', start);
    cells.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(' ', end);
  }
  return cells;
}

bool Row::is_default(const Json& value) const {
  if (value.is_boolean()) return value == (fallback == "true");
  if (value.is_number()) return core::parse_number(fallback) == value.get<double>();
  return engine::is_blank(value) || core::equals_ignoring_case(core::unquoted(value), fallback);
}

const std::vector<Row>& rows_of(std::string_view table) {
  static const RowsByTable tables = read_tables();
  static const std::vector<Row> none;
  const auto found = tables.find(table);
  return found != tables.end() ? found->second : none;
}

std::vector<std::string> unmapped(Json& body, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    if (row.argument.empty() &&
        ((row.fallback.empty() && row.key == nullptr) || row.is_default(core::at(body, row.pointer))))
      take(body, row.pointer);
  }
  return leaves_of(body);
}

}  // namespace azkctl::convert
