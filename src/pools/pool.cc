#include "pools/pool.h"

#include <fmt/format.h>

#include "blueprint/temporary_pool.h"
#include "pools/departures.h"
#include "pools/draining.h"
#include "pools/rehearsal.h"

namespace azkctl::pools {
namespace {

bool must_go(Condition condition) { return condition == Condition::Outdated || condition == Condition::Broken; }

Result<> move_pods(const Work& work, Pool& from, Pool& to, int least = 0) {
  return to.make(work, std::max(TRY(from.hold(work)), least))
      .and_then([&] { return to.await(work); })
      .and_then([&] { return from.retire(work); })
      .transform_error([&](Error error) { return from.release(work, std::move(error)); });
}

Result<> replace(const Work& work, const Replacement& replacement) {
  Pool& pool = *replacement.pool;
  Pool& temporary_pool = *replacement.temporary_pool;
  // The file has changed again since an earlier run began, so both must go: first the one that cannot take pods.
  const bool both_go = must_go(replacement.pool_is) && must_go(replacement.temporary_is);
  if (both_go && replacement.pool_is == Condition::Broken && replacement.temporary_is != Condition::Broken) {
    TRY(temporary_pool.await(work));
    TRY(pool.retire(work));
    return move_pods(work, temporary_pool, pool);
  }
  if (both_go) {
    if (replacement.pool_is != Condition::Broken) TRY(pool.await(work));
    TRY(temporary_pool.retire(work));
  }
  // A broken pool may have been emptied meanwhile, for its cluster's sake.
  const int least = replacement.pool_is == Condition::Broken ? replacement.disruption.nodes : 0;
  if (must_go(replacement.pool_is)) TRY(move_pods(work, pool, temporary_pool, least));
  return move_pods(work, temporary_pool, pool);
}

// What `replace` will do.
void declare_replacement(Job& job, const engine::Step& step, const Replacement& replacement) {
  const std::string& pool = replacement.disruption.pool;
  const std::string temporary_pool = blueprint::temporary_pool_name(pool);
  const auto grow = [&](const std::string& name, int count) {
    declare_move(job, step, {.pool = name, .count = count, .temporary_for = name == pool ? "" : pool});
  };
  const auto remove = [&](const std::string& name) {
    declare_move(job, step, {.kind = rehearsal::Move::Kind::Remove, .pool = name});
  };
  const bool keeps_temporary_pool =
      replacement.pool_is == Condition::Broken && replacement.temporary_is != Condition::Broken;
  if (must_go(replacement.pool_is)) {
    if (must_go(replacement.temporary_is) && !keeps_temporary_pool) remove(temporary_pool);
    grow(temporary_pool, replacement.disruption.wanted);
    remove(pool);
  }
  grow(pool, replacement.disruption.wanted);
  remove(temporary_pool);
}

}  // namespace

void plan_shrinking(Job& job, const blueprint::Site& site, engine::Step& step, const std::string& name,
                    std::shared_ptr<Pool> pool, int from, int to, NodePick surplus) {
  declare_move(job, step, {.kind = rehearsal::Move::Kind::Remove, .pool = name}, surplus);
  // A roll has declared all of its nodes.
  if (step.action == engine::Action::Update) {
    step.nodes = from - to;
    declare_departure(job, step, {Departure::Kind::Removed, std::move(surplus)});
  }
  step.reason += "; the nodes that go are " + job.draining.in_words();
  step.resource.exclusion = draining_key(site);
  step.task = [pool = std::move(pool), to](const Work& work) -> Result<> {
    TRY(pool->shrink(work, to));
    return work.driver.carry_out(work.step);
  };
}

void plan_replacement(Job& job, const blueprint::Site& site, engine::Step& step, std::string why,
                      const Replacement& replacement) {
  const Disruption& disruption = replacement.disruption;
  const std::string temporary_pool = blueprint::temporary_pool_name(disruption.pool);
  if (step.action == engine::Action::Create) step.fields.clear();
  step.action = engine::Action::Replace;
  step.nodes = disruption.nodes;
  step.usual = {};
  step.reason = must_go(replacement.pool_is)
                    ? fmt::format("{}; its pods move twice, to the temporary pool {} and back", why, temporary_pool)
                    : fmt::format("an earlier run left the temporary pool {}, whose pods move back", temporary_pool);
  if (job.draining.manner == Drain::Skip) step.reason += "; its nodes are not drained";
  step.resource.exclusion = draining_key(site);
  declare_departure(job, step, {Departure::Kind::Removed, nodes_of({disruption.pool, temporary_pool})});
  declare_replacement(job, step, replacement);
  step.task = [replacement](const Work& work) { return replace(work, replacement); };
  job.disruptions[site.id].push_back(disruption);
}

std::string taken_name_refusal(const std::string& temporary_pool) {
  return fmt::format(
      "replacing this pool needs a temporary pool named {}, and that name is taken; add a pool with another name, and "
      "remove this pool with --prune",
      temporary_pool);
}

int starting_count(const config::NodePool& pool, int live) {
  if (pool.autoscale) return std::clamp(live, pool.autoscale->min, pool.autoscale->max);
  return pool.count.value_or(live);
}

std::string skew_objection(const std::string& pool, const core::Version& own, const core::Version& control_plane) {
  constexpr int most_minors_behind = 3;
  if (own > control_plane && !control_plane.covers(own))
    return fmt::format("pool {} would run {}, ahead of the control plane's {}; raise spec.kubernetesVersion too", pool,
                       own, control_plane);
  if (own.minor + most_minors_behind >= control_plane.minor) return {};
  return fmt::format(
      "pool {} at {} would be more than {} minor versions behind the control plane's {}; upgrade both to {}.{} first",
      pool, own, most_minors_behind, control_plane, own.major, own.minor + most_minors_behind);
}

}  // namespace azkctl::pools
