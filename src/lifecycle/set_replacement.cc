#include "lifecycle/set_replacement.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/creation_settings.h"
#include "blueprint/temporary_pool.h"
#include "config/defaults.h"
#include "core/marks.h"
#include "kube/drain.h"
#include "lifecycle/machine_growth.h"
#include "lifecycle/machine_removal.h"
#include "lifecycle/pool_joins.h"
#include "lifecycle/renewal.h"
#include "lifecycle/replacement.h"

namespace azkctl::lifecycle {
namespace {

// The autoscaler finds its sets by this.
constexpr auto discovery_tag = "cluster-autoscaler-enabled";

// `live` is the set that it has at first, which may be of another kind than the file's.
class MachineSet final : public Side {
 public:
  MachineSet(SharedCluster cluster, blueprint::MachineGroup group, const Json& live, std::string replaces)
      : cluster_(std::move(cluster)),
        group_(std::move(group)),
        set_(live.is_null() ? group_.set : ResourceId(core::text_at(live, "/id"))),
        replaces_(std::move(replaces)) {}

  Result<int> hold(const Work& work) const override {
    was_autoscaled_ = core::at(*TRY(work.session.arm.settle(arm::path_of(set_))), "/tags").contains(discovery_tag);
    if (was_autoscaled_) TRY(write_discovery_tag(work, nullptr));
    return static_cast<int>(TRY(settled_machines(work, set_)).size());
  }

  Error release(const Work& work, Error error) const override {
    if (was_autoscaled_ && !write_discovery_tag(work, "true"))
      error.message += fmt::format("; pool {} is not autoscaled until the next apply", group_.pool.name);
    return error;
  }

  Result<> make(const Work& work, int count) const override {
    work.tell("making pool " + group_.pool.name);
    TRY(work.run_within(engine::make_plan(TRY(graph(count)), {})));
    set_ = group_.set;
    if (group_.has_model) TRY(update_model(work, *cluster_, group_));
    return join_workers(work, *cluster_, group_, true);
  }

  Result<> await(const Work& work) const override {
    const std::vector<Machine> machines = TRY(settled_machines(work, set_));
    TRY(work.persist([&]() -> Result<> {
      return kube::undo_drain(TRY(cluster_->api->client()), [&](const kube::Node& node) {
        return std::ranges::contains(machines, node.name, &Machine::host);
      });
    }));
    blueprint::MachineGroup present = group_;
    present.set = set_;
    return await_machines(work, *cluster_, present, [](const Machine&) { return true; });
  }

  Result<> retire(const Work& work) const override {
    work.tell("removing pool " + group_.pool.name);
    return remove_set(work, *cluster_->api, cluster_->site, group_.pool.name, set_);
  }

  Result<engine::Graph> graph(int count) const {
    const int start = group_.has_model ? starting_count(group_.pool, count) : config::initial_count(group_.pool);
    engine::Graph resources = TRY(graph_at(*cluster_, group_, start));
    if (!replaces_.empty()) resources[0].tags[marks::replaces_tag] = replaces_;
    return resources;
  }

  // Its steps say whether it can stay. What `roll` would mend, the replacement mends too.
  Result<Condition> condition(const engine::State& state) const {
    if (!state.contains(set_)) return Condition::Absent;
    const engine::Plan plan = engine::make_plan(TRY(graph(0)), state);
    const bool is_marked = core::at(body_in(state, set_), "/tags").contains(marks::renewal_tag);
    if (set_ == group_.set && !plan.has(engine::Action::Replace) && !plan.has(engine::Action::Roll) && !is_marked)
      return Condition::Current;
    const bool has_failed = engine::phase_of(body_in(state, set_)) == engine::Phase::Failed ||
                            std::ranges::contains(machines_in(state, set_), engine::Phase::Failed, &Machine::phase);
    return has_failed ? Condition::Broken : Condition::Outdated;
  }

 private:
  Result<core::Document> write_discovery_tag(const Work& work, const Json& value) const {
    return work.driver.amend({.id = set_, .owner = cluster_->site.owner}, {{"tags", {{discovery_tag, value}}}});
  }

  SharedCluster cluster_;
  blueprint::MachineGroup group_;
  mutable ResourceId set_;  // Only the one step that has this side uses it.
  mutable bool was_autoscaled_ = false;
  std::string replaces_;
};

// The replacement sees to all that either side has, also beyond the file's count.
void take_over(Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group, engine::Step& set) {
  const std::string temporary_pool = blueprint::temporary_pool_name(group.pool.name);
  for (const auto& [id, body] : job.state) {
    const std::string pool = pool_of(*body);
    if (id.lies_within(site.group) && (pool == group.pool.name || pool == temporary_pool)) job.spoken_for.insert(id);
  }
  for (const std::string& name : blueprint::machine_names(group)) {
    for (const std::string_view type : {types::nic, types::vm}) {
      engine::Step& step = *job.find(site.group.provided(type, name));
      if (step.action == engine::Action::Replace && set.action != engine::Action::Replace) {
        set.action = step.action;
        set.reason = step.reason;
        set.fields = step.fields;
      }
      step.action = engine::Action::Keep;
      if (type == types::nic) set.resource.after.append_range(step.resource.after);
    }
  }
}

bool differs_beyond_renewal(Job& job, const blueprint::MachineGroup& group) {
  const auto is_replaced = [&](const ResourceId& id) { return job.find(id)->action == engine::Action::Replace; };
  return is_replaced(group.set) || std::ranges::any_of(blueprint::machine_names(group), [&](const std::string& name) {
           return is_replaced(group.set.group().provided(types::nic, name)) ||
                  is_replaced(group.set.group().provided(types::vm, name));
         });
}

}  // namespace

Result<> add_set_replacement(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             const std::vector<ResourceId>& after) {
  const blueprint::Site& site = cluster->site;
  const Json& live = blueprint::live_set(site, group.pool.name, job.state);
  const Json& live_temporary_pool = blueprint::live_temporary_pool_set(site, group.pool.name, job.state);
  const ResourceId live_id(core::text_at(live.is_null() ? live_temporary_pool : live, "/id"));
  const bool changes_kind = !live.is_null() && live_id != group.set;
  if (!changes_kind && !differs_beyond_renewal(job, group) && live_temporary_pool.is_null()) return {};

  const blueprint::MachineGroup other = blueprint::temporary_pool_for(site, group);
  const auto pool = std::make_shared<MachineSet>(cluster, group, live, "");
  const auto temporary_pool = std::make_shared<MachineSet>(cluster, other, live_temporary_pool, group.pool.name);
  const auto nodes = static_cast<int>(machines_in(job.state, live_id).size());
  engine::Step& step = *job.find(group.set);
  take_over(job, site, group, step);
  step.resource.after.append_range(after);
  plan_replacement(job, site, step,
                   changes_kind ? fmt::format("a change of {} takes a new pool", group.at("compute")) : step.reason,
                   {.pool = pool,
                    .temporary_pool = temporary_pool,
                    .pool_is = TRY(pool->condition(job.state)),
                    .temporary_is = TRY(temporary_pool->condition(job.state)),
                    .disruption = {.pool = group.pool.name,
                                   .nodes = nodes,
                                   .wanted = starting_count(group.pool, nodes),
                                   .by_temporary_pool = true}});
  for (const ResourceId& set : {other.set, live_id, ResourceId(core::text_at(live_temporary_pool, "/id"))})
    step.effects.push_back({.what = "its machines", .id = set});
  const bool is_taken = std::ranges::contains(site.cluster.node_pools, other.pool.name, &config::NodePool::name) ||
                        job.state.contains(other.set) ||
                        !blueprint::live_set(site, other.pool.name, job.state).is_null();
  if (is_taken && live_temporary_pool.is_null()) engine::refuse(step, taken_name_refusal(other.pool.name));
  return {};
}

}  // namespace azkctl::lifecycle
