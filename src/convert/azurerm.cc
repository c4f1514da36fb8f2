#include "convert/azurerm.h"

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
  std::vector<std::string_view> words = core::split(line, ' ');
  std::erase(words, "");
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

}  // namespace

bool Row::is_default(const Json& value) const {
  if (value.is_boolean()) return value == (fallback == "true");
  if (value.is_number()) return core::parse_number(fallback) == value.get<double>();
  return engine::is_blank(value) ||
         core::equals_ignoring_case(value.is_string() ? value.get<std::string>() : core::dump(value), fallback);
}

std::vector<Row> rows_of(std::string_view table) {
  std::vector<Row> rows;
  bool applies = false;
  for (const std::string_view text : {aks_rows, machine_rows}) {
    for (const std::string_view line : core::split(text, '\n')) {
      if (line.starts_with('[')) {
        applies = std::ranges::contains(core::split(line.substr(1, line.size() - 2), ' '), table);
      } else if (applies && !line.empty() && !line.starts_with('#')) {
        rows.push_back(row_from(line));
      }
    }
  }
  return rows;
}

std::vector<std::string> unmapped(Json& body, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    if (row.argument.empty() && (row.fallback.empty() || row.is_default(core::at(body, row.pointer))))
      take(body, row.pointer);
  }
  return leaves_of(body);
}

}  // namespace azkctl::convert
