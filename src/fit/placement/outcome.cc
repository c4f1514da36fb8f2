#include "fit/placement/outcome.h"

#include <algorithm>

#include "fit/placement/autoscaler.h"
#include "fit/scheduler/ranking.h"

namespace azkctl::placement {
namespace {

bool is_traced(const Outcome& outcome, int workload) {
  return outcome.trace && outcome.trace->size() < most_steps && !outcome.workload(workload).system;
}

std::optional<int> place_one(Outcome& outcome, const scheduler::Filter& filter, scheduler::Ranking& ranking) {
  if (!is_traced(outcome, filter.workload())) return ranking.place();
  Step step{.workload = filter.workload()};
  for (int node = 0; node < std::ssize(outcome.board.nodes()); ++node) {
    if (!filter.obstacle(node)) step.feasible.push_back(node);
  }
  step.node = ranking.place();
  return outcome.trace->emplace_back(std::move(step)).node;
}

// Returns whether any pod was placed.
bool place_batch(Outcome& outcome, Batch& batch, Autoscaler* autoscaler) {
  if (!outcome.workload(batch.workload).pod.hold.empty()) return false;
  scheduler::Filter filter(outcome.board, batch.workload, batch.disk_zone);
  scheduler::Ranking ranking(outcome.board, filter);
  const std::int64_t before = batch.pods;
  for (; batch.pods > 0; --batch.pods) {
    if (place_one(outcome, filter, ranking)) continue;
    const std::optional<int> added = autoscaler != nullptr ? autoscaler->grow(filter, batch.pods) : std::nullopt;
    if (!added) break;
    ranking.note_node(*added);
    if (!place_one(outcome, filter, ranking)) break;
  }
  return batch.pods < before;
}

// A pod that waits for others, or for their spread to even out, is tried again while anything moves.
void place_waiting(Outcome& outcome, Autoscaler* autoscaler, int least_priority) {
  for (bool moved = true; moved;) {
    moved = false;
    std::erase_if(outcome.waiting, [](const Batch& each) { return each.pods == 0; });
    for (Batch& batch : outcome.waiting) {
      const bool may_grow = outcome.workload(batch.workload).pod.priority >= least_priority;
      moved = place_batch(outcome, batch, may_grow ? autoscaler : nullptr) || moved;
    }
  }
}

}  // namespace

Outcome::Outcome(Layout laid_out, const scheduler::Roster& roster)
    : layout(std::move(laid_out)),
      board(roster, std::exchange(layout.groups, {})),
      daemons(scheduler::daemons_of(roster)),
      fresh(scheduler::fresh_nodes(board, daemons)) {}

int Outcome::size_of(const Pool& pool) const {
  int nodes = 0;
  for (const int group : pool.groups()) nodes += size_of(group);
  return nodes;
}

const scheduler::FreshNode& Outcome::sample_of(const Pool& pool) const {
  return fresh[std::ranges::min(pool.groups(), {}, [&](int each) { return board.groups()[each].unreachable; })];
}

std::vector<std::int64_t> Outcome::pending() const {
  std::vector<std::int64_t> pods = never_remade;
  pods.resize(board.roster().workloads.size());
  for (const Batch& batch : waiting) pods[batch.workload] += batch.pods;
  for (const auto& [daemon, nodes] : stranded) pods[daemon] += std::ssize(nodes);
  return pods;
}

DaemonStarter::DaemonStarter(Outcome& outcome) : outcome_(outcome) {
  for (const int daemon : outcome.daemons) filters_.emplace_back(outcome.board, daemon);
}

void DaemonStarter::start_on(int node) {
  for (scheduler::Filter& filter : filters_) {
    filter.catch_up();
    const scheduler::Match& match = filter.match_of(node);
    if (!match.selected || !match.tolerated || match.obstacle.kind == scheduler::Obstacle::Kind::Name) continue;
    const int daemon = filter.workload();
    const bool is_held = !outcome_.workload(daemon).pod.hold.empty();
    Step step{.workload = daemon, .tied_to = node};
    if (is_held || filter.obstacle(node)) {
      outcome_.stranded[daemon].push_back(node);
    } else {
      outcome_.board.bind(daemon, node);
      step.node = node;
    }
    if (is_held || !is_traced(outcome_, daemon)) continue;
    if (step.node) step.feasible = {node};
    outcome_.trace->push_back(std::move(step));
  }
}

// A pod that names its node is there before the scheduler acts. Placing by priority ends where preemption would.
void schedule(Outcome& outcome) {
  std::ranges::stable_sort(outcome.waiting, std::greater(), [&](const Batch& each) {
    const workload::Pod& pod = outcome.workload(each.workload).pod;
    return std::pair(pod.priority, !pod.node_name.empty());
  });
  place_waiting(outcome, nullptr, 0);
}

// The autoscaler packs new nodes with the largest pods first.
void autoscale(Outcome& outcome, int least_priority) {
  const auto can_grow = [&](const Pool& pool) { return outcome.size_of(pool) < pool.most; };
  if (outcome.waiting.empty() || std::ranges::none_of(outcome.layout.pools, can_grow)) return;
  const Pool& growing = *std::ranges::find_if(outcome.layout.pools, can_grow);
  const scheduler::Room& room = outcome.board.groups()[growing.first_group].allocatable;
  std::ranges::stable_sort(outcome.waiting, std::greater(), [&](const Batch& each) {
    return std::pair(outcome.workload(each.workload).pod.priority,
                     share_taken(outcome.board.roster().demands[each.workload].need, room));
  });
  Autoscaler autoscaler(outcome);
  place_waiting(outcome, &autoscaler, least_priority);
}

}  // namespace azkctl::placement
