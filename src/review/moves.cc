#include "review/moves.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/clock.h"
#include "base/core/text.h"
#include "config/defaults.h"
#include "review/provider.h"

namespace azkctl::review {
namespace {

using rehearsal::Move;

// Terraform deletes, then changes the cluster's resource, and then the pools' resources side by side.
enum class ApplyPhase { Deletions, Cluster, InlinePools, Pools, LateDeletions };

// The steps that the pools of one phase take together.
enum class Step { Grow, Relabel, Shrink, Reimage, DeleteOld, CreateNew, DeleteTemporary };

constexpr rehearsal::Manner undrained{.drains = false, .by_azure = true, .heeds_budgets = false, .heeds_pins = false};
constexpr rehearsal::Manner drained{.by_azure = true, .heeds_pins = false};

rehearsal::LabelsAndTaints labelling_with_mode(const PoolSide& side) {
  rehearsal::LabelsAndTaints labelling = rehearsal::labelling_of(*side.pool);
  labelling.labels["kubernetes.azure.com/mode"] = core::lower(fmt::to_string(config::mode(*side.cluster, *side.pool)));
  return labelling;
}

// learn.microsoft.com/azure/aks/upgrade-options
bool overrides_budgets(const config::Cluster& cluster, rules::Date today) {
  const Json& settings = core::at(*cluster.control_plane.aks.arm, "/properties/upgradeSettings/overrideSettings");
  const std::optional<core::Time> until = core::parse_timestamp(core::text_at(settings, "/until"));
  return core::flag_at(settings, "/forceUpgrade") && (!until || *until > std::chrono::sys_days(today));
}

class MoveSequence {
 public:
  MoveSequence(const ClusterPair& cluster, rules::Date today) : cluster_(cluster), today_(today) {}

  void add(const PoolPair& pool) {
    const PoolChange& change = pool.change;
    phase_ = pool.is_inline ? ApplyPhase::InlinePools : ApplyPhase::Pools;
    if (change.action == PoolAction::Rotate) return rotate(pool);
    const bool goes = change.action >= PoolAction::Replace;
    if (goes) {
      moves_.emplace(
          std::pair(change.creates_first ? ApplyPhase::LateDeletions : ApplyPhase::Deletions, Step::DeleteOld),
          Move{.kind = Move::Kind::Remove, .pool = (*pool.before)->name, .manner = undrained});
    }
    if (!pool.after) return;
    const bool grows = change.nodes_after > change.nodes_before || goes;
    // A pool that does not grow keeps its autoscaler from the start.
    moves_.emplace(std::pair(grows ? phase_ : ApplyPhase::Deletions, Step::Grow),
                   Move{.pool = change.name, .count = grows ? change.nodes_after : 0});
    if (pool.before && !goes) update(pool);
  }

  rehearsal::Moves moves() const { return {std::from_range, moves_ | std::views::values}; }

 private:
  void add(Step step, Move move) { moves_.emplace(std::pair(phase_, step), std::move(move)); }

  void rotate(const PoolPair& pool) {
    const PoolChange& change = pool.change;
    const bool is_usable = !change.temporary_name.empty() && holder_of_temporary_name(cluster_, pool) == nullptr &&
                           temporary_names_.insert(change.temporary_name).second;
    const std::string temporary = is_usable ? change.temporary_name : change.name + "-temporary";
    add(Step::Grow, {.pool = temporary, .count = change.nodes_after, .temporary_for = change.name});
    add(Step::DeleteOld, {.kind = Move::Kind::Remove, .pool = (*pool.before)->name, .manner = undrained});
    add(Step::CreateNew, {.pool = change.name, .count = change.nodes_after});
    add(Step::DeleteTemporary, {.kind = Move::Kind::Remove, .pool = temporary, .manner = undrained});
  }

  void update(const PoolPair& pool) {
    const PoolChange& change = pool.change;
    const rehearsal::LabelsAndTaints before = labelling_with_mode(*pool.before);
    const rehearsal::LabelsAndTaints after = labelling_with_mode(*pool.after);
    const bool knows_marks = pool.after->knows("labels") && pool.after->knows("taints") && pool.after->knows("mode");
    if (knows_marks && (before.labels != after.labels || before.taints != after.taints))
      add(Step::Relabel, {.kind = Move::Kind::Relabel, .pool = change.name, .before = before, .after = after});
    if (change.nodes_after < change.nodes_before)
      add(Step::Shrink,
          {.kind = Move::Kind::Remove, .pool = change.name, .count = change.nodes_after, .manner = drained});
    if (change.action != PoolAction::Reimage) return;
    const config::NodePool& written = *pool.after->pool;
    Move reimage{.kind = Move::Kind::Upgrade,
                 .pool = change.name,
                 .surge = rehearsal::share_of(config::max_surge(written)),
                 .unavailable = rehearsal::share_of(written.max_unavailable),
                 .manner = drained};
    reimage.manner.heeds_budgets = !written.spot && !overrides_budgets(*pool.after->cluster, today_);
    if (!reimaging_differences(cluster_).empty()) phase_ = ApplyPhase::Cluster;
    add(Step::Reimage, std::move(reimage));
  }

  const ClusterPair& cluster_;
  rules::Date today_;
  ApplyPhase phase_ = ApplyPhase::Pools;  // Of the pool at hand.
  std::multimap<std::pair<ApplyPhase, Step>, Move> moves_;
  std::set<std::string> temporary_names_;
};

}  // namespace

rehearsal::Moves moves_of(const ClusterPair& cluster, rules::Date today) {
  MoveSequence sequence(cluster, today);
  for (const PoolPair& pool : cluster.pools) sequence.add(pool);
  const rehearsal::Moves moves = sequence.moves();
  const bool only_grows = std::ranges::all_of(moves, [](const Move& each) { return each.kind == Move::Kind::Grow; });
  return only_grows ? rehearsal::Moves() : moves;
}

}  // namespace azkctl::review
