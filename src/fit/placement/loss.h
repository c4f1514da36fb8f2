// What becomes of the pods when nodes are lost.
#pragma once

#include <span>

#include "fit/placement/outcome.h"

namespace azkctl::placement {

struct Loss {
  enum class Kind { Zone, Pool, Spot };

  Kind kind = Kind::Spot;
  std::string name;  // The zone's number, or the pool's name.
};
std::string format_as(const Loss& loss);

// From "zone=1", "pool=NAME" or "spot". An error if the cluster has no such thing.
Result<Loss> parse_loss(std::string_view text, const config::Cluster& cluster);

// The cluster once the lost pods have been made again, and before the autoscaler acts. A lost zone's nodes stay
// registered as unreachable. A lost pool's are deleted, and it cannot grow.
Outcome after_loss(const Outcome& before, std::span<const Loss> losses);

}  // namespace azkctl::placement
