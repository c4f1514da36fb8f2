// The best node for any one pod, on a board whose pods and nodes come and go.
#pragma once

#include <random>
#include <set>

#include "fit/scheduler/scores.h"

namespace azkctl::scheduler {

// Like kube-scheduler, it scores every node of a small cluster and only some of a large one: here each group's
// emptiest. So a pod costs as much among 5,000 nodes as among 100. The others are tried only if none of those fits.
class Sampler {
 public:
  explicit Sampler(const Board& board) : board_(board), by_load_(board.groups().size()) {}

  // Call it once a node has been added or removed, or its pods have changed.
  void update(int node);

  // If `chance` is given, it breaks the ties.
  std::optional<int> best_node(const Filter& filter, std::mt19937_64* chance);

 private:
  using Entry = std::pair<double, int>;  // How full a node is, and its number.

  void gather(const Filter& filter, int group, std::size_t most_tried);

  const Board& board_;
  std::vector<std::set<Entry>> by_load_;  // By group.
  std::vector<double> loads_;             // By node.
  std::size_t nodes_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace azkctl::scheduler
