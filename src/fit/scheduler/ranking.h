// The best node for a workload's next pod: kube-scheduler's default score plugins, over all nodes.
#pragma once

#include <map>
#include <optional>

#include "fit/scheduler/filter.h"

namespace azkctl::scheduler {

// Nodes of one group that hold equally many pods of each crowd differ only in how full they are. They share a heap,
// and only its top is filtered and scored, so a pod costs as much among 5,000 nodes as among 50.
//
// While it lives, pods of other workloads may be bound only to nodes that it has not been told of.
class Ranking {
 public:
  Ranking(Board& board, Filter& filter);

  // Binds one pod, and returns its node. Of equal ones it takes that with the fewest pods, and then the first.
  std::optional<int> place();

  // Tells of a node that has been added to the board.
  void welcome(int node);

 private:
  // The score for resources, the number of pods and the node's number, packed so that the greatest is the best.
  using Key = std::uint64_t;
  using Heap = std::vector<Key>;

  struct Candidate {
    Heap* heap = nullptr;
    int node = 0;
    int group = 0;
    std::int64_t affinity = 0;
    std::optional<std::int64_t> spread;  // None: the node lacks a label, and gets no points.
  };

  // Null if the node can never take the pod.
  Heap* heap_for(int node);
  void fill(int group);
  void gather_candidates();
  void score_spread();
  double spread_weight(const Tally& tally);
  const Candidate& best_candidate() const;

  Board& board_;
  Filter& filter_;
  const workload::Pod& pod_;
  const Room& need_;
  std::vector<const Tally*> per_node_;
  std::vector<const Tally*> weighed_;
  std::vector<const Tally*> spread_;

  std::vector<Heap> plain_heaps_;                 // By group, for nodes without a pod of any crowd.
  std::map<std::vector<int>, Heap> other_heaps_;  // By the group or the node, and then each count.

  // Scratch space.
  std::vector<int> signature_;
  std::vector<int> domains_;
  std::vector<double> weights_;
  std::vector<Candidate> candidates_;
};

}  // namespace azkctl::scheduler
