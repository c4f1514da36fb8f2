#include "lifecycle/replacement.h"

#include <fmt/format.h>

#include "blueprint/temporary_pool.h"
#include "lifecycle/departures.h"
#include "lifecycle/draining.h"

namespace azkctl::lifecycle {
namespace {

bool must_go(Condition condition) { return condition == Condition::Outdated || condition == Condition::Broken; }

Result<> move_pods(const Work& work, const Side& from, const Side& to, int least = 0) {
  return to.make(work, std::max(TRY(from.hold(work)), least))
      .and_then([&] { return to.await(work); })
      .and_then([&] { return from.retire(work); })
      .transform_error([&](Error error) { return from.release(work, std::move(error)); });
}

Result<> replace(const Work& work, const Replacement& replacement) {
  const Side& pool = *replacement.pool;
  const Side& temporary_pool = *replacement.temporary_pool;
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

}  // namespace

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
  job.tasks[step.resource.id] = [replacement](const Work& work) { return replace(work, replacement); };
  job.disruptions[site.id].push_back(disruption);
}

std::string taken_name_refusal(const std::string& temporary_pool) {
  return fmt::format("its replacement needs the pool name {}; add a pool of another name and prune this one",
                     temporary_pool);
}

int starting_count(const config::NodePool& pool, int live) {
  if (pool.autoscale) return std::clamp(live, pool.autoscale->min, pool.autoscale->max);
  return pool.count.value_or(live);
}

}  // namespace azkctl::lifecycle
