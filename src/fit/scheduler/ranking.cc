#include "fit/scheduler/ranking.h"

#include <algorithm>

namespace azkctl::scheduler {

Ranking::Ranking(Board& board, Filter& filter)
    : board_(board),
      filter_(filter),
      pod_(board.roster().workloads[filter.workload()].pod),
      need_(board.roster().demands[filter.workload()].need),
      scorer_(filter),
      plain_heaps_(board.groups().size()) {
  filter.catch_up();
  for (const Tally& tally : filter.tallies()) {
    if (tally.is_per_node()) per_node_.push_back(&tally);
  }
  for (int group = 0; group < std::ssize(plain_heaps_); ++group) fill(group);
  for (Heap& heap : plain_heaps_) std::ranges::make_heap(heap);
  for (auto& [signature, heap] : other_heaps_) std::ranges::make_heap(heap);
}

// This is the only step whose cost is workloads times nodes, so the usual node has a fast path.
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
  const std::size_t best = scorer_.best(candidates_);
  const int node = candidates_[best].node;
  std::ranges::pop_heap(*their_heaps_[best]);
  their_heaps_[best]->pop_back();
  board_.bind(filter_.workload(), node);
  note_node(node);
  return node;
}

void Ranking::note_node(int node) {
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
    if (tally->rule().kind == Rule::Kind::AntiAffinity || tally->rule().kind == Rule::Kind::ExistingAntiAffinity)
      return nullptr;
    is_plain = false;
  }
  if (is_plain) return &plain_heaps_[state.group];
  signature_.assign(1, filter_.tells_nodes_apart() ? node : state.group);
  for (const Tally* tally : per_node_) signature_.push_back(tally->count(node));
  return &other_heaps_[signature_];
}

void Ranking::gather_candidates() {
  candidates_.clear();
  their_heaps_.clear();
  const auto consider = [&](Heap& heap) {
    if (heap.empty()) return;
    const int node = KeyMaker::node_in(heap.front());
    if (filter_.objection(node)) return;
    candidates_.push_back({node, board_.nodes()[node].group, heap.front(), heap.size()});
    their_heaps_.push_back(&heap);
  };
  std::erase_if(other_heaps_, [](const auto& entry) { return entry.second.empty(); });
  for (Heap& heap : plain_heaps_) consider(heap);
  for (auto& [signature, heap] : other_heaps_) consider(heap);
}

}  // namespace azkctl::scheduler
