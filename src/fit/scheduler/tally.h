// How many pods of a rule's crowd are in each domain of its topology key.
#pragma once

#include <vector>

#include "fit/scheduler/board.h"

namespace azkctl::scheduler {

class Tally {
 public:
  Tally(const Board& board, const Rule& rule);

  const Rule& rule() const { return *rule_; }
  bool is_per_node() const { return per_node_; }

  // Below zero if such nodes lack the label.
  int domain_of(int group, int node) const { return per_node_ ? node : group_domains_[group]; }
  bool has_label(int group) const { return per_node_ || group_domains_[group] >= 0; }

  int count(int domain) const { return domain < std::ssize(counts_) ? counts_[domain] : 0; }
  int total() const { return total_; }
  void add(int domain);

  // For a required spread: the domains that have a node which counts, and the least count among them.
  void open(int domain);
  bool is_open(int domain) const { return domain < std::ssize(open_) && open_[domain] != 0; }
  int open_domains() const { return open_domains_; }
  int least() const { return least_; }

 private:
  const Rule* rule_;
  bool per_node_;
  std::vector<int> group_domains_;
  std::vector<int> counts_;
  int total_ = 0;

  std::vector<char> open_;
  std::vector<int> open_with_count_{0};
  int open_domains_ = 0;
  int least_ = 0;
};

}  // namespace azkctl::scheduler
