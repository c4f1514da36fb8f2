// How the azurerm provider's arguments and Azure's bodies correspond. azurerm_aks.txt describes the rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "config/arm_keys.h"

namespace azkctl::convert {

struct Row {
  std::string_view argument;  // Empty if the pointer is Azure's own, or only our file has a key for it.
  std::string pointer;        // Empty if the argument has no place in the body.
  std::string_view form;
  std::string fallback;  // As text, or as JSON if the value is no text.
  std::string_view refusal;
  bool is_old = false;
  bool counts_zero = false;
  const config::ArmKey* key = nullptr;

  // Whether a user sets this place in the body, by an argument of azurerm or by a key of our file.
  bool is_setting() const { return !pointer.empty() && (!argument.empty() || key != nullptr); }

  // Whether the body means the same without this value.
  bool is_default(const Json& value) const;
};

// `table` is a name in a [heading] of the .txt files. Empty for any other name.
const std::vector<Row>& rows_of(std::string_view table);

// The rest of a body once the rows have taken theirs: removes what is Azure's own, and returns the other pointers.
std::vector<std::string> unmapped(Json& body, const std::vector<Row>& rows);

// Splits a line of a table whose columns are lined up with spaces.
std::vector<std::string_view> cells_of(std::string_view line);

}  // namespace azkctl::convert
