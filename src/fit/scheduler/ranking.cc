#include "fit/scheduler/ranking.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace azkctl::scheduler {
namespace {

constexpr std::int64_t full_score = 100;

// The layout of a key.
constexpr unsigned node_bits = 24;
constexpr unsigned pod_bits = 24;
constexpr std::uint64_t last_node = (std::uint64_t{1} << node_bits) - 1;
constexpr std::uint64_t most_pods = (std::uint64_t{1} << pod_bits) - 1;

int node_in(std::uint64_t key) { return static_cast<int>(last_node - (key & last_node)); }

// Makes the keys of one group's nodes, with the scores of NodeResourcesFit (LeastAllocated) and of
// NodeResourcesBalancedAllocation. For these magnitudes, dividing doubles is exact, and faster than integers.
class KeyMaker {
 public:
  KeyMaker(const Room& allocatable, const Room& need, const workload::Pod& pod)
      : room_{std::max(allocatable[Cpu], 1L), std::max(allocatable[Memory], 1L)},
        need_{need[Cpu], need[Memory]},
        scored_{pod.scored_cpu, pod.scored_memory} {}

  std::uint64_t operator()(const Node& node, int number) const {
    const std::array scored{node.scored_cpu, node.scored_memory};
    std::array<double, 2> free{};
    std::array<double, 2> share{};
    for (const Resource each : {Cpu, Memory}) {
      const auto room = static_cast<double>(room_[each]);
      free[each] = static_cast<double>(std::max(room_[each] - scored[each] - scored_[each], 0L) * full_score) / room;
      share[each] = static_cast<double>(std::min(node.used[each] + need_[each], room_[each])) / room;
    }
    int score = (static_cast<int>(free[Cpu]) + static_cast<int>(free[Memory])) / 2;
    // Balance passes over a pod that asks for nothing.
    if (need_[Cpu] > 0 || need_[Memory] > 0)
      score += static_cast<int>((1 - std::abs((share[Cpu] - share[Memory]) / 2)) * full_score);
    return static_cast<std::uint64_t>(score) << (pod_bits + node_bits) | (most_pods - node.used[Pods]) << node_bits |
           (last_node - number);
  }

 private:
  std::array<std::int64_t, 2> room_;
  std::array<std::int64_t, 2> need_;
  std::array<std::int64_t, 2> scored_;
};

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

Ranking::Ranking(Board& board, Filter& filter)
    : board_(board),
      filter_(filter),
      pod_(board.roster().workloads[filter.workload()].pod),
      need_(board.roster().demands[filter.workload()].need),
      plain_heaps_(board.groups().size()) {
  filter.catch_up();
  for (const Tally& tally : filter.tallies()) {
    if (tally.is_per_node()) per_node_.push_back(&tally);
    if (tally.rule().kind == Rule::Kind::Weigh) weighed_.push_back(&tally);
    if (tally.rule().spread != nullptr && !tally.rule().spread->required) spread_.push_back(&tally);
  }
  for (int group = 0; group < std::ssize(plain_heaps_); ++group) fill(group);
  for (Heap& heap : plain_heaps_) std::ranges::make_heap(heap);
  for (auto& [signature, heap] : other_heaps_) std::ranges::make_heap(heap);
}

// The one step whose work is workloads times nodes, so the usual node takes a short way.
void Ranking::fill(int group) {
  const std::vector<int>& members = board_.members(group);
  if (members.empty() || (!filter_.tells_nodes_apart() && filter_.match_of(members.front()).obstacle)) return;
  const KeyMaker key_of(board_.groups()[group].allocatable, need_, pod_);
  const bool all_plain = !filter_.tells_nodes_apart() &&
                         std::ranges::all_of(per_node_, [](const Tally* each) { return each->total() == 0; });
  Heap& plain = plain_heaps_[group];
  plain.reserve(members.size());
  for (const int number : members) {
    const Node& node = board_.nodes()[number];
    Heap* heap = !all_plain ? heap_for(number) : filter_.lack_of_room(node) ? nullptr : &plain;
    if (heap != nullptr) heap->push_back(key_of(node, number));
  }
}

std::optional<int> Ranking::place() {
  gather_candidates();
  if (candidates_.empty()) return std::nullopt;
  score_spread();
  const Candidate& best = best_candidate();
  std::ranges::pop_heap(*best.heap);
  best.heap->pop_back();
  board_.bind(filter_.workload(), best.node);
  welcome(best.node);
  return best.node;
}

void Ranking::welcome(int node) {
  filter_.catch_up();
  if (Heap* heap = heap_for(node)) {
    const Node& state = board_.nodes()[node];
    heap->push_back(KeyMaker(board_.groups()[state.group].allocatable, need_, pod_)(state, node));
    std::ranges::push_heap(*heap);
  }
}

Ranking::Heap* Ranking::heap_for(int node) {
  const Node& state = board_.nodes()[node];
  if (filter_.match_of(node).obstacle || filter_.lack_of_room(state)) return nullptr;
  bool is_plain = !filter_.tells_nodes_apart();
  for (const Tally* tally : per_node_) {
    if (tally->count(node) == 0) continue;
    if (tally->rule().kind == Rule::Kind::Avoid || tally->rule().kind == Rule::Kind::Yield) return nullptr;
    is_plain = false;
  }
  if (is_plain) return &plain_heaps_[state.group];
  signature_.assign(1, filter_.tells_nodes_apart() ? node : state.group);
  for (const Tally* tally : per_node_) signature_.push_back(tally->count(node));
  return &other_heaps_[signature_];
}

void Ranking::gather_candidates() {
  candidates_.clear();
  const auto consider = [&](Heap& heap) {
    if (heap.empty()) return;
    const int node = node_in(heap.front());
    if (filter_.objection(node)) return;
    Candidate& candidate = candidates_.emplace_back(&heap, node, board_.nodes()[node].group);
    for (const Tally* tally : weighed_) {
      if (tally->has_label(candidate.group))
        candidate.affinity +=
            std::int64_t{tally->rule().weight} * tally->count(tally->domain_of(candidate.group, node));
    }
  };
  std::erase_if(other_heaps_, [](const auto& entry) { return entry.second.empty(); });
  for (Heap& heap : plain_heaps_) consider(heap);
  for (auto& [signature, heap] : other_heaps_) consider(heap);
}

// A pod counts for more, the more domains there are to choose from.
double Ranking::spread_weight(const Tally& tally) {
  std::size_t nodes = 0;
  domains_.clear();
  for (const Candidate& each : candidates_) {
    if (!filter_.has_spread_labels(each.group, false)) continue;
    nodes += each.heap->size();
    const int domain = tally.domain_of(each.group, each.node);
    if (!tally.is_per_node() && !std::ranges::contains(domains_, domain)) domains_.push_back(domain);
  }
  return std::log(static_cast<double>((tally.is_per_node() ? nodes : domains_.size()) + 2));
}

void Ranking::score_spread() {
  if (spread_.empty()) return;
  weights_.clear();
  for (const Tally* tally : spread_) weights_.push_back(spread_weight(*tally));
  for (Candidate& each : candidates_) {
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

const Ranking::Candidate& Ranking::best_candidate() const {
  Bounds dislike;
  Bounds preference;
  Bounds affinity;
  Bounds spread;
  for (const Candidate& each : candidates_) {
    dislike.include(filter_.match_of(each.node).dislike);
    preference.include(filter_.match_of(each.node).preference);
    affinity.include(each.affinity);
    if (each.spread) spread.include(*each.spread);
  }
  // The plugins' default weights. That of the two for resources, which are in the key already, is 1.
  return *std::ranges::max_element(candidates_, {}, [&](const Candidate& each) {
    const Match& match = filter_.match_of(each.node);
    const std::int64_t score = (3 * (full_score - dislike.of_most(match.dislike))) +
                               (2 * preference.of_most(match.preference)) + (2 * affinity.of_range(each.affinity)) +
                               (2 * (each.spread ? spread.reversed(*each.spread) : 0));
    return each.heap->front() + (static_cast<Key>(score) << (pod_bits + node_bits));
  });
}

}  // namespace azkctl::scheduler
