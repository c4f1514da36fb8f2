#include "fit/scheduler/tally.h"

#include <algorithm>

namespace azkctl::scheduler {

Tally::Tally(const Board& board, const Rule& rule)
    : rule_(&rule), per_node_(rule.topology_key == workload::host_label) {
  if (per_node_) return;
  std::vector<std::string_view> values;
  for (const Group& group : board.groups()) {
    const std::string* value = workload::find_label(group.labels, rule.topology_key);
    if (value != nullptr && !std::ranges::contains(values, *value)) values.emplace_back(*value);
    group_domains_.push_back(value == nullptr ? -1
                                              : static_cast<int>(std::ranges::find(values, *value) - values.begin()));
  }
}

void Tally::add(int domain) {
  if (domain >= std::ssize(counts_)) counts_.resize(domain + 1);
  const int before = counts_[domain]++;
  ++total_;
  if (!is_open(domain)) return;
  if (before + 1 == std::ssize(open_with_count_)) open_with_count_.push_back(0);
  ++open_with_count_[before + 1];
  if (--open_with_count_[before] == 0 && before == least_) ++least_;
}

void Tally::open(int domain) {
  if (is_open(domain)) return;
  if (domain >= std::ssize(open_)) open_.resize(2 * (static_cast<std::size_t>(domain) + 1));
  open_[domain] = 1;
  ++open_domains_;
  ++open_with_count_.front();
  least_ = 0;
}

}  // namespace azkctl::scheduler
