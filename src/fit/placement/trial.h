// One simulation: the cluster is made, gets its pods, grows, and perhaps loses nodes.
#pragma once

#include "fit/placement/loss.h"

namespace azkctl::placement {

// Cheap to copy and vary. What it points to must outlive its outcomes.
struct Trial {
  const config::Cluster* cluster = nullptr;
  const catalog::Catalog* catalog = nullptr;
  const scheduler::Roster* roster = nullptr;
  std::span<const Loss> losses;
  bool peak = false;  // Each HorizontalPodAutoscaler is at its maximum.
  bool traced = false;
  Estimate estimate = Estimate::Likely;
  int least_priority = least_priority_for_growth;
  std::span<const Provision> provisions;  // With node auto-provisioning.
};

// The cluster's pools with the trial's provisions, and its GPUs' partitions by the names that its pods use.
Layout layout_for(const Trial& trial);

Outcome play(const Trial& trial);
Outcome play_without_losses(Trial trial);

// About what it took to reach the outcome, in the time that placing one pod takes. Searches limit themselves by this
// and not by a clock, so that an answer does not depend on the machine.
std::int64_t effort_of(const Outcome& outcome);

}  // namespace azkctl::placement
