// The best of all nodes, for one pod of a workload after the other.
#pragma once

#include <map>
#include <optional>

#include "fit/scheduler/scores.h"

namespace azkctl::scheduler {

// Nodes of one group that hold equally many pods of each pod set differ only in how full they are. They share a heap,
// and only its top is filtered and scored, so a pod costs as much among 5,000 nodes as among 50.
//
// While it lives, pods of other workloads may be bound only to nodes that it has not been told of.
class Ranking {
 public:
  Ranking(Board& board, Filter& filter);

  // Binds one pod, and returns its node. Of equal ones it takes that with the fewest pods, and then the first.
  std::optional<int> place();

  // Call it for a node that has been added to the board.
  void note_node(int node);

 private:
  using Heap = std::vector<Key>;

  // Null if the node can never take the pod.
  Heap* heap_for(int node);
  void fill(int group);
  void gather_candidates();

  Board& board_;
  Filter& filter_;
  const workload::Pod& pod_;
  const Room& need_;
  std::vector<const Tally*> per_node_;
  Scorer scorer_;

  std::vector<Heap> plain_heaps_;                 // By group, for nodes without a pod of any pod set.
  std::map<std::vector<int>, Heap> other_heaps_;  // By the group or the node, and then each count.

  // Scratch space.
  std::vector<int> signature_;
  std::vector<Candidate> candidates_;
  std::vector<Heap*> their_heaps_;
};

}  // namespace azkctl::scheduler
