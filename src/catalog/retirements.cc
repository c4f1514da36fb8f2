#include "catalog/retirements.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/size_name.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

constexpr std::string_view retirement_table =
#include "catalog/retirements.txt.inc"
    ;

// In the order of Subject.
constexpr auto subject_words =
    std::to_array<std::string_view>({"aks", "upstream", "series", "os", "image", "feature", "cluster", "pool"});

using BySubject = std::array<std::vector<Retirement>, subject_words.size()>;

BySubject read_retirements() {
  BySubject all;
  for (const std::vector<std::string_view>& cells : text_table_rows(retirement_table)) {
    all.at(std::ranges::find(subject_words, cells.at(0)) - subject_words.begin())
        .push_back({.keys = core::split(cells.at(1), ' '),
                    .name = cells.at(2),
                    .ends = {cells.at(3)},
                    .later = {cells.at(4)},
                    .refused = cells.at(5) == "refused",
                    .restricted = cells.at(5) == "restricted",
                    .successor = cells.at(6)});
  }
  return all;
}

}  // namespace

bool LastDay::is_before(std::chrono::year_month_day day) const {
  const std::string written = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()),
                                          static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
  return text < std::string_view(written).substr(0, text.size());
}

std::string LastDay::when() const {
  return fmt::format("{} {}", std::ranges::count(text, '-') == 2 ? "on" : "in", text);
}

std::span<const Retirement> retirements(Subject subject) {
  static const BySubject all = read_retirements();
  return all.at(std::to_underlying(subject));
}

const Retirement* retirement_of(Subject subject, std::string_view key) {
  const auto is_it = [&](std::string_view each) { return core::equals_ignoring_case(each, key); };
  for (const Retirement& each : retirements(subject)) {
    if (std::ranges::any_of(each.keys, is_it)) return &each;
  }
  return nullptr;
}

const Retirement* retirement_of_size(std::string_view size) { return retirement_of(Subject::Series, series_of(size)); }

}  // namespace azkctl::catalog
