// Which of the nodes that can take a pod is the best: kube-scheduler's default score plugins.
#pragma once

#include <algorithm>
#include <cmath>

#include "fit/scheduler/filter.h"

namespace azkctl::scheduler {

// A node's score for resources, and below it what breaks a tie. The greatest is the best.
using Key = std::uint64_t;
inline constexpr unsigned tie_bits = 48;
inline constexpr std::int64_t full_score = 100;

// Makes the keys of one group's nodes, with the scores of NodeResourcesFit (LeastAllocated) and of
// NodeResourcesBalancedAllocation. For these magnitudes, dividing doubles is exact, and faster than integers.
class KeyMaker {
 public:
  KeyMaker(const Room& allocatable, const Room& need, const workload::Pod& pod)
      : room_{std::max(allocatable[Cpu], 1L), std::max(allocatable[Memory], 1L)},
        need_{need[Cpu], need[Memory]},
        scored_{pod.on_arrival.cpu, pod.on_arrival.memory} {}

  // A tie goes to the node with the fewest pods, and then to the first.
  Key operator()(const Node& node, int number) const {
    const std::array scored{node.scored_cpu, node.scored_memory};
    std::array<double, 2> free{};
    std::array<double, 2> share{};
    for (const Resource each : {Cpu, Memory}) {
      const auto room = static_cast<double>(room_[each]);
      free[each] = static_cast<double>(std::max(room_[each] - scored[each] - scored_[each], 0L) * full_score) / room;
      share[each] = static_cast<double>(std::min(node.used[each] + need_[each], room_[each])) / room;
    }
    int score = (static_cast<int>(free[Cpu]) + static_cast<int>(free[Memory])) / 2;
    // BalancedAllocation skips a pod that has no requests.
    if (need_[Cpu] > 0 || need_[Memory] > 0)
      score += static_cast<int>((1 - std::abs((share[Cpu] - share[Memory]) / 2)) * full_score);
    return static_cast<Key>(score) << tie_bits | (largest_part - node.used[Pods]) << part_bits |
           (largest_part - number);
  }

  static int node_in(Key key) { return static_cast<int>(largest_part - (key & largest_part)); }

 private:
  static constexpr unsigned part_bits = tie_bits / 2;
  static constexpr Key largest_part = (Key{1} << part_bits) - 1;

  std::array<std::int64_t, 2> room_;
  std::array<std::int64_t, 2> need_;
  std::array<std::int64_t, 2> scored_;
};

struct Candidate {
  int node = 0;
  int group = 0;
  Key key = 0;
  std::size_t alike = 1;  // The nodes that it stands for, of which it has the greatest key.

  // The scorer's own.
  std::int64_t affinity = 0;
  std::optional<std::int64_t> spread;  // None: the node lacks a label, and gets no points.
};

// The filter must outlive it.
class Scorer {
 public:
  explicit Scorer(const Filter& filter);

  // The index of the best. There must be at least one candidate.
  std::size_t best(std::span<Candidate> candidates);

 private:
  void score_affinity(std::span<Candidate> candidates) const;
  void score_spread(std::span<Candidate> candidates);
  double spread_weight(const Tally& tally, std::span<const Candidate> candidates);

  const Filter& filter_;
  std::vector<const Tally*> weighed_;
  std::vector<const Tally*> spread_;

  // Scratch space.
  std::vector<int> domains_;
  std::vector<double> weights_;
};

}  // namespace azkctl::scheduler
