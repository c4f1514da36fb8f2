// How many pods of a rule's pod set are in each domain of its topology key.
#pragma once

#include <flat_map>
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

  int count(int domain) const {
    if (!per_node_) return counts_[domain];
    const auto found = counts_by_node_.find(domain);
    return found == counts_by_node_.end() ? 0 : found->second;
  }
  int total() const { return total_; }
  void add(int domain, int pods);

  // For a required spread: the domains that have a node which counts, and the least count among them.
  void close_all();
  void open(int group, int nodes);
  bool is_open(int group) const { return open_[group_domains_[group]] != 0; }  // Not of a tally per node.
  int open_domains() const { return open_domains_; }
  int least() const { return occupied_ < open_domains_ || occupied_ == 0 ? 0 : domains_with_count_.begin()->first; }

 private:
  const Rule* rule_;
  bool per_node_;
  std::vector<int> group_domains_;
  std::vector<int> counts_;
  std::flat_map<int, int> counts_by_node_;  // Without zeros.
  int total_ = 0;

  std::vector<char> open_;
  int open_domains_ = 0;
  std::flat_map<int, int> domains_with_count_;  // Without zeros, on either side.
  int occupied_ = 0;                            // Their sum.
};

}  // namespace azkctl::scheduler
