#include "fit/rehearsal/rehearse.h"

#include <numeric>

#include <fmt/format.h>

#include "fit/rehearsal/play.h"

namespace azkctl::rehearsal {
namespace {

// Effort counts pods, and not time, so that an answer does not depend on the machine.
constexpr unsigned most_plays = 64;
constexpr std::int64_t effort_for_plays = 40'000;
constexpr std::int64_t effort_for_remedies = 400'000;

// The worst of several plays.
struct Worst : Played {
  std::vector<std::pair<bool, Verdict>> best_ranks;  // By owner.
};

void keep_worse(Worst& worst, const Played& played) {
  for (auto&& [kept, best, note] : std::views::zip(worst.notes, worst.best_ranks, played.notes)) {
    const Note before = kept;
    if (note.rank() > kept.rank()) kept = note;
    kept.fewest_ready = std::min(before.fewest_ready, note.fewest_ready);
    kept.moves = std::max(before.moves, note.moves);
    kept.follows_stuck_drain = before.follows_stuck_drain || note.follows_stuck_drain;
    best = std::min(best, note.rank());
  }
  for (auto&& [most, size] : std::views::zip(worst.grown, played.grown)) most = std::max(most, size);
  worst.effort += played.effort;
}

Worst play_many(const Setup& setup, std::span<const Move> moves) {
  Worst worst{play(setup, moves, 0)};
  for (const Note& note : worst.notes) worst.best_ranks.push_back(note.rank());
  for (unsigned seed = 1; seed < most_plays && worst.effort < effort_for_plays; ++seed)
    keep_worse(worst, play(setup, moves, seed));
  return worst;
}

// A pod that had no place at its next restart even without the change is not reported.
void excuse_old_faults(const Setup& setup, std::vector<Note>& notes) {
  if (!std::ranges::contains(notes, Verdict::NoPlaceAtRestart, &Note::verdict)) return;
  const Played unchanged = play(setup, std::array{Move{.kind = Move::Kind::Relabel}}, 0);
  for (auto&& [note, old] : std::views::zip(notes, unchanged.notes)) {
    if (note.verdict == Verdict::NoPlaceAtRestart && old.verdict == note.verdict && old.missing >= note.missing)
      note = {.fewest_ready = note.fewest_ready, .moves = note.moves};
  }
}

// Finds the fewest further nodes, or the least surge, with which a workload is spared, by playing the change with them.
class Remedies {
 public:
  Remedies(const Setup& setup, const Moves& moves, std::span<const int> grown)
      : setup_(setup), moves_(moves), grown_(grown) {}

  // Empty if none is found.
  std::string find(int owner, const Note& note) {
    if (!note.cause.pool) return {};
    const Pool& pool = setup_.scene.pools[*note.cause.pool];
    const auto is_spared = [&](int nodes, int surge) {
      const std::vector<Note>* notes = notes_with(pool, nodes, surge);
      return notes != nullptr && (note.is_outage ? !(*notes)[owner].is_outage : (*notes)[owner].verdict < note.verdict);
    };
    const Move& move = moves_[note.move];
    for (int surge = 1; move.kind == Move::Kind::Upgrade && move.pool == pool.name && pool.takes_surge &&
                        surge <= std::ssize(pool.fresh_types);
         ++surge) {
      if (is_spared(0, surge))
        return fmt::format("give pool {} maxSurge: {}{}", pool.name, surge,
                           move.unavailable.amount > 0 ? " in place of maxUnavailable" : "");
    }
    if (const Pool* growing = note.is_outage ? nullptr : autoscaled_for(*note.cause.pool))
      return fmt::format("first raise autoscale.min of pool {}, so that a spare node exists before the change",
                         growing->name);
    int too_few = 0;
    int enough = 1;
    while (!is_spared(enough, 0)) {
      too_few = std::exchange(enough, 2 * enough);
      if (enough > std::ssize(setup_.scene.nodes) + 8) return {};
    }
    while (enough - too_few > 1) {
      const int middle = std::midpoint(too_few, enough);
      (is_spared(middle, 0) ? enough : too_few) = middle;
    }
    const Move& growth = *std::ranges::find_if(moves_, [&](const Move& each) { return grows(each, pool); });
    return pool.autoscales ? fmt::format("give pool {} autoscale.max: {}", pool.name, growth.most + enough)
                           : fmt::format("give pool {} count: {}", pool.name, count_of(growth) + enough);
  }

 private:
  static bool grows(const Move& move, const Pool& pool) {
    return move.kind == Move::Kind::Grow && (move.pool == pool.name || move.temporary_for == pool.name);
  }

  // The pool that the autoscaler has grown: this one, or else any. Null if there is none.
  const Pool* autoscaled_for(int pool) const {
    if (grown_[pool] > 0) return &setup_.scene.pools[pool];
    const auto other = std::ranges::find_if(grown_, [](int size) { return size > 0; });
    return other == grown_.end() ? nullptr : &setup_.scene.pools[other - grown_.begin()];
  }

  // A count of 0 also stands for a pool that is to stay as it is.
  int count_of(const Move& growth) const {
    const auto shrinks = [&](const Move& move) { return move.kind == Move::Kind::Remove && move.pool == growth.pool; };
    if (growth.count > 0 || std::ranges::any_of(moves_, shrinks)) return growth.count.value_or(0);
    const std::optional<int> pool = setup_.scene.find_pool(growth.pool);
    return static_cast<int>(
        std::ranges::count(setup_.scene.nodes, pool, [&](const Node& node) { return setup_.types[node.type].pool; }));
  }

  // Null once the effort is spent.
  const std::vector<Note>* notes_with(const Pool& pool, int nodes, int surge) {
    if (const auto found = tried_.find({pool.name, nodes, surge}); found != tried_.end()) return &found->second;
    if (effort_ > effort_for_remedies) return nullptr;
    Moves moves = moves_;
    int to_spare = nodes;
    for (Move& move : moves) {
      if (grows(move, pool) && pool.autoscales) move.most += nodes;
      if (grows(move, pool) && !pool.autoscales) move.count = count_of(move) + nodes;
      if (move.pool != pool.name || move.removes_pool()) continue;
      if (move.kind == Move::Kind::Renew && move.count && !pool.autoscales) *move.count += nodes;
      if (move.kind == Move::Kind::Remove) {
        move.count = move.count.value_or(0) + to_spare;
        to_spare = move.nodes ? std::max(0, to_spare - static_cast<int>(move.nodes->size())) : 0;
      }
      if (surge == 0) continue;
      move.surge = {surge};
      move.unavailable = {};
    }
    Worst worst = play_many(setup_, moves);
    effort_ += worst.effort;
    return &(tried_[{pool.name, nodes, surge}] = std::move(worst.notes));
  }

  const Setup& setup_;
  const Moves& moves_;
  std::span<const int> grown_;  // By pool.
  std::map<std::tuple<std::string, int, int>, std::vector<Note>> tried_;
  std::int64_t effort_ = 0;
};

std::string gap_remedy(const Scene& scene, const Owner& owner, const Move& move) {
  const workload::Workload& workload = scene.workloads[owner.workload];
  if (workload.is_batch()) return "a Job's pod starts over, so let the Job finish first";
  if (move.kind == Move::Kind::Relabel) return "a NoExecute taint ignores PodDisruptionBudgets, so move the pods first";
  if (!move.manner.drains || !move.manner.heeds_budgets)
    return "this step ignores PodDisruptionBudgets, so run a replica in another pool too";
  if (owner.ready == 1) return "run a second replica, with a PodDisruptionBudget";
  return scene.has_budget(workload.pod) ? "have the PodDisruptionBudget keep a pod ready"
                                        : "add a PodDisruptionBudget with maxUnavailable: 1";
}

}  // namespace

Rehearsal rehearse(const Scene& scene, const Moves& moves) {
  const Setup setup(scene, moves);
  Worst worst = play_many(setup, moves);
  excuse_old_faults(setup, worst.notes);
  std::vector<int> owners(std::from_range, std::views::iota(0, static_cast<int>(setup.owners.size())));
  std::erase_if(owners,
                [&](int each) { return worst.notes[each].moves == 0 && worst.notes[each].verdict == Verdict::Fine; });
  std::ranges::stable_sort(owners, std::greater(), [&](int each) { return worst.notes[each].rank(); });

  Rehearsal rehearsal;
  Remedies remedies(setup, moves, worst.grown);
  for (const int number : owners) {
    const Note& note = worst.notes[number];
    const Owner& owner = setup.owners[number];
    const workload::Workload& workload = scene.workloads[owner.workload];
    if (workload.system && note.verdict == Verdict::Fine) continue;
    const std::string tried =
        note.verdict == Verdict::Gap ? gap_remedy(scene, owner, moves[note.move]) : remedies.find(number, note);
    rehearsal.findings.push_back({.kind = workload.kind,
                                  .namespace_name = workload.pod.namespace_name,
                                  .name = workload.name,
                                  .ready = owner.ready,
                                  .fewest_ready = note.fewest_ready,
                                  .moves = note.moves,
                                  .verdict = note.verdict,
                                  .is_outage = note.is_outage,
                                  .is_by_chance = worst.best_ranks[number] < note.rank(),
                                  .follows_stuck_drain = note.follows_stuck_drain,
                                  .step = moves[note.move].step,
                                  .node = note.node,
                                  .reason = note.cause.reason,
                                  .remedy = tried.empty() ? note.cause.remedy : tried});
  }
  for (const auto& [pool, size] : std::views::zip(scene.pools, worst.grown)) {
    if (size > 0) rehearsal.grown[pool.name] = size;
  }
  return rehearsal;
}

}  // namespace azkctl::rehearsal
