// What retires, and when: versions, VM series, operating systems and features. The table is retirements.txt.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace azkctl::catalog {

// The last day of something, as 2028-03-31, or its last month, as 2026-11, where the source names no day.
struct LastDay {
  std::string_view text;

  bool is_before(std::chrono::year_month_day day) const;

  // "on 2028-03-31", or "in 2026-11".
  std::string when() const;
};

enum class Subject { AksVersion, UpstreamVersion, Series, OsSku, Image, Feature, ClusterValue, PoolValue };

struct Retirement {
  std::vector<std::string_view> keys;
  std::string_view name;
  LastDay ends;
  LastDay later;            // The end of a version's long-term support, or the removal of a system's images.
  bool refused = false;     // Azure no longer creates it.
  bool restricted = false;  // New subscriptions cannot get it, and others get no more quota.
  std::string_view successor;
};

// In the order of the table.
std::span<const Retirement> retirements(Subject subject);

// Null if it does not retire. Keys ignore letter case.
const Retirement* retirement_of(Subject subject, std::string_view key);

// The same for the series of a size, which the catalog need not know.
const Retirement* retirement_of_size(std::string_view size);

}  // namespace azkctl::catalog
