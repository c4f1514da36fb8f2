#include "lifecycle/skew.h"

#include <fmt/format.h>

namespace azkctl::lifecycle {

std::string skew_objection(const std::string& pool, const core::Version& own, const core::Version& control_plane) {
  constexpr int most_minors_behind = 3;
  if (own > control_plane && !control_plane.covers(own))
    return fmt::format("pool {} would run {}, ahead of the control plane's {}; raise spec.kubernetesVersion too", pool,
                       own, control_plane);
  if (own.minor + most_minors_behind >= control_plane.minor) return {};
  return fmt::format("pool {} at {} would be more than {} minors behind {}; upgrade both to {}.{} first", pool, own,
                     most_minors_behind, control_plane, own.major, own.minor + most_minors_behind);
}

}  // namespace azkctl::lifecycle
