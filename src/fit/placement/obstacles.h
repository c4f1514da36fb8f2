// The scheduler's obstacles in plain words.
#pragma once

#include "fit/placement/outcome.h"

namespace azkctl::placement {

// "1500m CPU", "2 GiB of memory", "3 data disks".
std::string amount_words(scheduler::Resource resource, std::int64_t amount);

// Without the resource's name.
std::string figure_of(scheduler::Resource resource, std::int64_t amount);

// What the pod asks for that the pool's nodes lack, and what they have instead.
std::string selector_words(const Outcome& outcome, const Pool& pool, const workload::Pod& pod);

// The toleration that the taint calls for, as it is written in a pod.
std::string toleration_words(const workload::Taint& taint);

// Why some nodes cannot take the filter's pod, without a subject: "too little CPU is free".
std::string obstacle_words(const scheduler::Filter& filter, scheduler::Obstacle obstacle, std::span<const int> nodes);

// The pools of which a fresh node fits one pod.
std::vector<int> eligible_pools(const Outcome& outcome, const scheduler::Filter& filter);

// Whether any node of the pool, present or fresh, meets the pod's selector and node affinity.
bool is_selected(const Outcome& outcome, const Pool& pool, const workload::Pod& pod);

}  // namespace azkctl::placement
