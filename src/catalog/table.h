// The text form of the catalog, shared by data/*.csv and the cache. data/README.md describes the columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/size.h"

namespace azkctl::catalog {

inline constexpr std::string_view size_prefix = "Standard_";

// A table is whole lines, sorted in lower case. These are its rows that start with `key` in any letter case, found by
// binary search, so that a look-up touches a few pages of megabytes.
std::vector<std::string_view> rows_starting(std::string_view table, std::string_view key);

// A CSV file without its line of column names.
constexpr std::string_view after_first_line(std::string_view text) { return text.substr(text.find('\n') + 1); }

// The trimmed cells of each row of a .txt table of this folder, which has '|' between cells and '#' before comments.
std::vector<std::vector<std::string_view>> text_table_rows(std::string_view text);

// The rows as a table. Of two with the same first `key_columns`, the earlier stays.
std::string sorted_table(std::vector<std::string> rows, int key_columns);

// Whether a name can be a cell.
bool is_plain_cell(std::string_view name);

// A missing or malformed cell reads as unknown.
Size size_from(std::string_view row);
Region region_from(std::string_view row);
Offer offer_from(std::string_view row);
std::string offered_size(std::string_view offer_row);

std::string row_of(const Size& size);
std::string row_of(const Region& region);
std::string row_of(std::string_view region, const Listing& listing);

}  // namespace azkctl::catalog
