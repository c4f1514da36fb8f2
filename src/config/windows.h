// AKS's three maintenance windows, and how often one comes.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "config/aks_features.h"

namespace azkctl::config {

struct WindowKind {
  std::string_view key;   // The file's.
  std::string_view name;  // Azure takes no other.
  std::optional<Window> Maintenance::* member;
};

inline constexpr auto window_kinds = std::to_array<WindowKind>({
    {"nodeOs", "aksManagedNodeOSUpgradeSchedule", &Maintenance::node_os},
    {"upgrades", "aksManagedAutoUpgradeSchedule", &Maintenance::upgrades},
    {"releases", "default", &Maintenance::releases},
});

struct Cadence {
  std::string_view schedule;  // Azure's word for it,
  std::string_view interval;  // and for its `every`.
  std::string_view unit;
  int longest = 0;
};

inline constexpr auto cadences = std::to_array<Cadence>({
    {"daily", "intervalDays", "day", 7},
    {"weekly", "intervalWeeks", "week", 4},
    {"relativeMonthly", "intervalMonths", "month", 6},
    {"absoluteMonthly", "intervalMonths", "month", 6},
});

inline const Cadence& cadence_of(const Window& window) {
  return cadences.at(window.day_of_month ? 3 : window.week ? 2 : window.day ? 1 : 0);
}

}  // namespace azkctl::config
