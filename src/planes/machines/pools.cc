// A set of machines as a pool: shrinking it, and replacing one that cannot take a change.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/temporary_pool.h"
#include "clients/arm/api.h"
#include "clients/kube/drain.h"
#include "planes/machines/groups.h"
#include "planes/machines/plane.h"
#include "planes/machines/steps.h"
#include "pools/departures.h"
#include "pools/pool.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

// The autoscaler finds its sets by this.
constexpr auto discovery_tag = "cluster-autoscaler-enabled";

// `live` is the set that it has at first, which may be of another kind than the file's.
class MachineSet final : public pools::Pool {
 public:
  MachineSet(SharedCluster cluster, blueprint::MachineGroup group, const Json& live, std::string replaces)
      : cluster_(std::move(cluster)),
        group_(std::move(group)),
        set_(live.is_null() ? group_.set : ResourceId(core::text_at(live, "/id"))),
        replaces_(std::move(replaces)) {}

  Result<int> hold(const Work& work) override {
    was_autoscaled_ = core::at(*TRY(work.session.arm.settle(arm::path_of(set_))), "/tags").contains(discovery_tag);
    if (was_autoscaled_) TRY(write_discovery_tag(work, nullptr));
    return static_cast<int>(TRY(settled_machines(work, set_)).size());
  }

  Error release(const Work& work, Error error) override {
    if (was_autoscaled_ && !write_discovery_tag(work, "true"))
      error.message += fmt::format("; pool {} is not autoscaled until the next apply", group_.pool.name);
    return error;
  }

  Result<> make(const Work& work, int count) override {
    work.tell("making pool " + group_.pool.name);
    TRY(work.run_within(engine::make_plan(TRY(graph(count)), {})));
    set_ = group_.set;
    if (group_.has_model) TRY(update_model(work, *cluster_, group_));
    return join_workers(work, *cluster_, group_, true);
  }

  Result<> await(const Work& work) override {
    const std::vector<Machine> machines = TRY(settled_machines(work, set_));
    TRY(work.retry([&]() -> Result<> {
      return kube::undo_drain(TRY(cluster_->api->client()), [&](const kube::Node& node) {
        return std::ranges::contains(machines, node.name, &Machine::host);
      });
    }));
    blueprint::MachineGroup present = group_;
    present.set = set_;
    return await_machines(work, *cluster_, present, [](const Machine&) { return true; });
  }

  Result<> shrink(const Work& work, int count) override { return shrink_group(work, *cluster_, group_, count); }

  Result<> retire(const Work& work) override {
    work.tell("removing pool " + group_.pool.name);
    return remove_set(work, *cluster_->api, cluster_->site, group_.pool.name, set_);
  }

  Result<engine::Graph> graph(int count) const {
    const int start = group_.has_model ? pools::starting_count(group_.pool, count) : config::initial_count(group_.pool);
    engine::Graph resources = TRY(graph_at(*cluster_, group_, start));
    if (!replaces_.empty()) resources[0].tags[marks::replaces_tag] = replaces_;
    return resources;
  }

  // Its steps say whether it can stay. What `roll` would mend, the replacement mends too.
  Result<pools::Condition> condition(const engine::State& state) const {
    if (!state.contains(set_)) return pools::Condition::Absent;
    const engine::Plan plan = engine::make_plan(TRY(graph(0)), state);
    const bool is_marked = core::at(body_in(state, set_), "/tags").contains(marks::renewal_tag);
    if (set_ == group_.set && !plan.has(engine::Action::Replace) && !plan.has(engine::Action::Roll) && !is_marked)
      return pools::Condition::Current;
    const bool has_failed = engine::status_of(body_in(state, set_)) == engine::Status::Failed ||
                            std::ranges::contains(machines_in(state, set_), engine::Status::Failed, &Machine::status);
    return has_failed ? pools::Condition::Broken : pools::Condition::Outdated;
  }

 private:
  Result<core::Document> write_discovery_tag(const Work& work, const Json& value) const {
    return work.driver.amend({.id = set_, .owner = cluster_->site.owner}, {{"tags", {{discovery_tag, value}}}});
  }

  SharedCluster cluster_;
  blueprint::MachineGroup group_;
  ResourceId set_;
  bool was_autoscaled_ = false;
  std::string replaces_;
};

// The replacement sees to all that either side has, also beyond the file's count.
void take_over(Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group, engine::Step& set) {
  const std::string temporary_pool = blueprint::temporary_pool_name(group.pool.name);
  for (const auto& [id, body] : job.state) {
    const std::string pool = blueprint::pool_of(*body);
    if (id.lies_within(site.group) && (pool == group.pool.name || pool == temporary_pool))
      job.handled_by_other_steps.insert(id);
  }
  for (const std::string& name : blueprint::machine_names(group)) {
    for (const std::string_view type : {types::nic, types::vm}) {
      engine::Step& step = job.steps.at(site.group.provided(type, name));
      if (step.action == engine::Action::Replace && set.action != engine::Action::Replace) {
        set.action = step.action;
        set.reason = step.reason;
        set.fields = step.fields;
      }
      step.action = engine::Action::Keep;
      if (type == types::nic)
        job.steps.order(job.steps.planned({step.resource.needs.begin(), step.resource.needs.end()}), set.key());
    }
  }
}

bool differs_beyond_renewal(Job& job, const blueprint::MachineGroup& group) {
  const auto is_replaced = [&](const ResourceId& id) { return job.steps.at(id).action == engine::Action::Replace; };
  return is_replaced(group.set) || std::ranges::any_of(blueprint::machine_names(group), [&](const std::string& name) {
           return is_replaced(group.set.group().provided(types::nic, name)) ||
                  is_replaced(group.set.group().provided(types::vm, name));
         });
}

std::optional<int> lower_capacity(const engine::Step& step) {
  const engine::FieldChange* capacity = step.change_at("/sku/capacity");
  if (step.action != engine::Action::Update || capacity == nullptr || *capacity->to >= *capacity->from)
    return std::nullopt;
  return core::integer_at(*capacity->to, "");
}

}  // namespace

Result<> add_set_replacement(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             const StepIds& after) {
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
  engine::Step& step = job.steps.at(group.set);
  take_over(job, site, group, step);
  job.steps.order(after, step.key());
  pools::plan_replacement(
      job, site, step, changes_kind ? fmt::format("a change of {} needs a new pool", group.at("compute")) : step.reason,
      {.pool = pool,
       .temporary_pool = temporary_pool,
       .pool_is = TRY(pool->condition(job.state)),
       .temporary_is = TRY(temporary_pool->condition(job.state)),
       .disruption = {.pool = group.pool.name,
                      .nodes = nodes,
                      .wanted = pools::starting_count(group.pool, nodes),
                      .by_temporary_pool = true}});
  for (const ResourceId& set : {other.set, live_id, ResourceId(core::text_at(live_temporary_pool, "/id"))})
    step.effects.push_back({.what = "its machines", .id = set});
  const bool is_taken = std::ranges::contains(site.cluster.node_pools, other.pool.name, &config::NodePool::name) ||
                        job.state.contains(other.set) ||
                        !blueprint::live_set(site, other.pool.name, job.state).is_null();
  if (is_taken && live_temporary_pool.is_null()) engine::refuse(step, pools::taken_name_refusal(other.pool.name));
  return {};
}

void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group) {
  engine::Step& step = job.steps.at(group.set);
  const std::optional<int> count = lower_capacity(step);
  if (!count) return;
  const Json& live = body_in(job.state, group.set);
  pools::plan_shrinking(
      job, cluster->site, step, group.pool.name, std::make_shared<MachineSet>(cluster, group, live, ""),
      static_cast<int>(core::integer_at(live, "/sku/capacity")), *count, surplus_of(job, group, *count));
  job.steps.order({sign_in_id(cluster->site)}, group.set);
}

// All else takes Kubernetes. Without it, Azure deletes instances of its own choice, and the plan says so.
void MachinePlane::plan_pools(Job& job, const Session& /*session*/, const blueprint::Site& site,
                              const ApplyOptions& options) const {
  if (!options.infra_only) return;
  for (engine::Step& step : job.steps) {
    if (step.resource.owner != site.owner || !step.id.is_a(types::scale_set) || step.resource.sent_whole ||
        !lower_capacity(step))
      continue;
    step.reason += "; the nodes that go are not drained, because of --infra-only";
    const std::string pool = blueprint::pool_of(body_in(job.state, step.id));
    pools::declare_departure(job, step, {Departure::Kind::ByAzure, pools::nodes_of({pool})});
    pools::declare_move(job, step,
                        {.kind = rehearsal::Move::Kind::Remove,
                         .pool = pool,
                         .count = lower_capacity(step),
                         .manner = {.drains = false, .by_azure = true}});
  }
}

}  // namespace azkctl::planes
