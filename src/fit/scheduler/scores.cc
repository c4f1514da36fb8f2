#include "fit/scheduler/scores.h"

#include <limits>

namespace azkctl::scheduler {
namespace {

// The least and the greatest of some scores, by which each is brought into 0 to 100.
struct Bounds {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();

  void include(std::int64_t value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  std::int64_t of_most(std::int64_t value) const { return most == 0 ? 0 : full_score * value / most; }
  std::int64_t of_range(std::int64_t value) const {
    if (most == least) return 0;
    return static_cast<std::int64_t>(full_score *
                                     (static_cast<double>(value - least) / static_cast<double>(most - least)));
  }
  std::int64_t reversed(std::int64_t value) const { return most == 0 ? full_score : of_most(most + least - value); }
};

}  // namespace

Scorer::Scorer(const Filter& filter) : filter_(filter) {
  for (const Tally& tally : filter.tallies()) {
    if (tally.rule().kind == Rule::Kind::Preferred) weighed_.push_back(&tally);
    if (tally.rule().spread != nullptr && !tally.rule().spread->required) spread_.push_back(&tally);
  }
}

std::size_t Scorer::best(std::span<Candidate> candidates) {
  score_affinity(candidates);
  score_spread(candidates);
  Bounds soft_taints;
  Bounds preference;
  Bounds affinity;
  Bounds spread;
  for (const Candidate& each : candidates) {
    soft_taints.include(filter_.match_of(each.node).soft_taints);
    preference.include(filter_.match_of(each.node).preference);
    affinity.include(each.affinity);
    if (each.spread) spread.include(*each.spread);
  }
  // The plugins' default weights. That of the two for resources, which are in the key already, is 1.
  const auto found = std::ranges::max_element(candidates, {}, [&](const Candidate& each) {
    const Match& match = filter_.match_of(each.node);
    const std::int64_t score = (3 * (full_score - soft_taints.of_most(match.soft_taints))) +
                               (2 * preference.of_most(match.preference)) + (2 * affinity.of_range(each.affinity)) +
                               (2 * (each.spread ? spread.reversed(*each.spread) : 0));
    return each.key + (static_cast<Key>(score) << tie_bits);
  });
  return found - candidates.begin();
}

void Scorer::score_affinity(std::span<Candidate> candidates) const {
  for (const Tally* tally : weighed_) {
    for (Candidate& each : candidates) {
      if (tally->has_label(each.group))
        each.affinity += std::int64_t{tally->rule().weight} * tally->count(tally->domain_of(each.group, each.node));
    }
  }
}

// A pod counts for more, the more domains there are to choose from.
double Scorer::spread_weight(const Tally& tally, std::span<const Candidate> candidates) {
  std::size_t nodes = 0;
  domains_.clear();
  for (const Candidate& each : candidates) {
    if (!filter_.has_spread_labels(each.group, false)) continue;
    nodes += each.alike;
    const int domain = tally.domain_of(each.group, each.node);
    if (!tally.is_per_node() && !std::ranges::contains(domains_, domain)) domains_.push_back(domain);
  }
  return std::log(static_cast<double>((tally.is_per_node() ? nodes : domains_.size()) + 2));
}

void Scorer::score_spread(std::span<Candidate> candidates) {
  if (spread_.empty()) return;
  weights_.clear();
  for (const Tally* tally : spread_) weights_.push_back(spread_weight(*tally, candidates));
  for (Candidate& each : candidates) {
    if (!filter_.has_spread_labels(each.group, false)) continue;
    double score = 0;
    for (std::size_t i = 0; i < spread_.size(); ++i) {
      const Tally& tally = *spread_[i];
      score +=
          (tally.count(tally.domain_of(each.group, each.node)) * weights_[i]) + (tally.rule().spread->max_skew - 1);
    }
    each.spread = std::llround(score);
  }
}

}  // namespace azkctl::scheduler
