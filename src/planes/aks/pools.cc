// The changes of an AKS pool that take nodes away: shrinking, replacing and deleting it.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/temporary_pool.h"
#include "clients/arm/api.h"
#include "config/changes.h"
#include "config/defaults.h"
#include "engine/ownership.h"
#include "planes/aks/access.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"
#include "pools/draining.h"
#include "pools/pool.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

constexpr auto count_pointer = "/properties/count";

int count_of(const Json& pool) { return static_cast<int>(core::integer_at(pool, count_pointer)); }

Result<> probe(ClusterApi& api) {
  TRY(TRY(api.client()).get("/version"));
  return {};
}

// Left on, the autoscaler would answer a drain with new nodes.
class AutoscalerHold {
 public:
  // Turns it off, and returns the pool's count then.
  Result<int> take(const Work& work, const engine::Resource& pool) {
    const core::Document live = TRY(work.session.arm.settle(arm::path_of(pool.id)));
    // Any write to a failed pool tries again what made it fail.
    if (!core::flag_at(*live, "/properties/enableAutoScaling") || engine::status_of(*live) == engine::Status::Failed)
      return count_of(*live);
    before_ = settings(true, core::at(*live, "/properties/minCount"), core::at(*live, "/properties/maxCount"));
    return count_of(*TRY(work.driver.amend(pool, settings(false, nullptr, nullptr))));
  }

  // For a pool that stays after all. Returns `error`, which also says if the autoscaler is still off.
  Error release(const Work& work, const engine::Resource& pool, Error error) {
    if (!before_->is_null() && !work.driver.amend(pool, *std::exchange(before_, {})))
      error.message += fmt::format("; the autoscaler of pool {} is off until the next apply", pool.id.name());
    return error;
  }

 private:
  static Json settings(bool is_on, const Json& least, const Json& most) {
    return {{"properties", {{"enableAutoScaling", is_on}, {"minCount", least}, {"maxCount", most}}}};
  }

  core::Document before_;
};

// AKS deletes a pool without draining it: learn.microsoft.com/azure/aks/delete-node-pool.
Result<> retire_agent_pool(const Work& work, ClusterApi* api, const engine::Resource& pool) {
  const auto remove = [&] { return work.remove(pool); };
  if (api == nullptr) return remove();
  AutoscalerHold hold;
  if (TRY(hold.take(work, pool)) == 0) return remove();
  return pools::list_nodes_with_retries(work, *api)
      .transform(pools::nodes_of({pool.id.name()}))
      .and_then([&](const auto& nodes) { return pools::retire_nodes(work, *api, pools::node_names(nodes), remove); })
      .transform_error([&](Error error) { return hold.release(work, pool, std::move(error)); });
}

// First those that an earlier run began to drain, then those that do no work, then the newest.
NodePick surplus_nodes(const std::string& pool, std::size_t live, std::size_t count) {
  return [=](std::vector<kube::Node> all) {
    std::vector<kube::Node> nodes = pools::nodes_of({pool})(std::move(all));
    std::ranges::sort(nodes, std::greater(),
                      [](const kube::Node& node) { return std::tuple(node.cordoned_by_us, !node.ready, node.name); });
    nodes.resize(std::max(std::min(nodes.size(), live), count) - count);
    return nodes;
  };
}

Result<> remove_surplus(const Work& work, ClusterApi& api, std::size_t count) {
  const ResourceId& pool = work.step.id;
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, api));
  const auto live = static_cast<std::size_t>(count_of(*TRY(work.session.arm.settle(arm::path_of(pool)))));
  const std::vector<std::string> names = pools::node_names(surplus_nodes(pool.name(), live, count)(nodes));
  if (names.empty()) return {};
  return pools::retire_nodes(work, api, names, [&]() -> Result<> {
    const Result<core::Document> done = work.session.arm.run(
        {.method = "POST", .path = arm::path_of(pool, "/deleteMachines"), .body = Json{{"machineNames", names}}},
        TRY(work.pass.permit(pool)));
    // A request whose reply was lost is sent again, and then names machines that are gone.
    const bool has_shrunk = std::cmp_less(count_of(*TRY(work.session.arm.settle(arm::path_of(pool)))), live);
    return done || has_shrunk ? Result<>() : std::unexpected(done.error());
  });
}

// Without an API, Kubernetes is left alone.
class AgentPool final : public pools::Pool {
 public:
  AgentPool(engine::Resource resource, config::NodePool spec, std::shared_ptr<ClusterApi> api)
      : resource_(std::move(resource)), spec_(std::move(spec)), api_(std::move(api)) {}

  Result<int> hold(const Work& work) override {
    if (const Result<> reached = api_ ? probe(*api_) : Result<>(); !reached)
      return fail("the pool is unchanged, because it could not be drained: " + reached.error().message,
                  "run this where the API answers, or pass --infra-only and --drain skip", reached.error().code);
    TRY(work.driver.check_undisturbed(resource_));
    return hold_.take(work, resource_);
  }

  Error release(const Work& work, Error error) override { return hold_.release(work, resource_, std::move(error)); }

  Result<> make(const Work& work, int count) override {
    work.tell(fmt::format("making pool {}", resource_.id.name()));
    engine::Step step{.action = engine::Action::Create, .resource = resource_, .id = resource_.id};
    engine::Field& field = *std::ranges::find(step.resource.fields, count_pointer, &engine::Field::pointer);
    field.value = Json(pools::starting_count(spec_, count));
    return work.driver.carry_out(step);
  }

  // The other pool of a replacement goes next.
  Result<> await(const Work& work) override {
    if (api_) TRY(await_agent_pool(work, *api_, resource_.id));
    return work.driver.check_undisturbed(resource_);
  }

  Result<> shrink(const Work& work, int count) override {
    if (const Result<> answer = probe(*api_); !answer && is_out_of_reach(answer.error()))
      return pools::admit_unseen_departure(work, answer.error());
    TRY(work.driver.check_undisturbed(resource_));
    std::ignore = TRY(hold_.take(work, resource_));
    const Result<> removed = remove_surplus(work, *api_, count);
    const Result<> seen = work.driver.look_again(resource_);
    return removed ? seen : std::unexpected(release(work, removed.error()));
  }

  Result<> retire(const Work& work) override {
    work.tell(fmt::format("removing pool {}", resource_.id.name()));
    return retire_agent_pool(work, api_.get(), resource_);
  }

 private:
  engine::Resource resource_;
  config::NodePool spec_;
  std::shared_ptr<ClusterApi> api_;
  AutoscalerHold hold_;
};

pools::Condition condition_of(const engine::Resource& pool, const Json& live, bool is_outdated = false) {
  if (live.is_null()) return pools::Condition::Absent;
  if (!is_outdated && engine::diff(pool, live).node_impact != engine::NodeImpact::Replace)
    return pools::Condition::Current;
  return engine::status_of(live) == engine::Status::Failed ? pools::Condition::Broken : pools::Condition::Outdated;
}

// Empty if nothing stands in the way.
std::string objection_to_replacing(const Job& job, const blueprint::Site& site, const engine::Step& step,
                                   const ApplyOptions& options) {
  const std::string name = blueprint::temporary_pool_name(step.id.name());
  const bool is_taken = job.state.contains(site.pool(name)) ||
                        std::ranges::contains(site.cluster.node_pools, name, &config::NodePool::name);
  if (is_taken && blueprint::live_temporary_pool(site, step.id.name(), job.state).is_null())
    return pools::taken_name_refusal(name);
  const engine::FieldChange* subnet = step.change_at("/properties/vnetSubnetID");
  const auto vnet_of = [](const core::Document& id) { return ResourceId(core::text_at(*id, "")).parent(); };
  if (step.action == engine::Action::Replace && subnet != nullptr && vnet_of(subnet->from) != vnet_of(subnet->to))
    return fmt::format("spec.network.vnet cannot change: {}",
                       config::change_of("spec.network.vnet", site.cluster.plane)->remark);
  if (has_failed(job, site.id) && has_failed(job, step.id) &&
      core::text_at(body_in(job.state, step.id), "/properties/mode") == "System")
    return "the cluster's last operation failed, and the retry would include this failed System pool unchanged; apply "
           "the old values first, or destroy a cluster that never came up";
  if (options.infra_only && job.draining.manner != Drain::Skip)
    return "replacing the pool needs a drain; leave out --infra-only, or pass --drain skip";
  return {};
}

void add_replacement(Job& job, const Session& session, const blueprint::Site& site, const config::NodePool& spec,
                     const ApplyOptions& options) {
  engine::Step& step = job.steps.at(site.pool(spec.name));
  const Json& live = body_in(job.state, step.id);
  const Json& live_temporary_pool = blueprint::live_temporary_pool(site, spec.name, job.state);
  // An earlier release began to replace it for `azkctl roll`.
  const bool is_rolled = engine::tags_of(live, step.resource.mark).contains(marks::retiring_tag);
  if (step.action != engine::Action::Replace && !is_rolled && live_temporary_pool.is_null()) return;

  const Json& model = live.is_null() ? live_temporary_pool : live;
  const engine::Resource pool = blueprint::successor(step.resource, model);
  engine::Resource temporary_pool = pool;
  temporary_pool.id = site.pool(blueprint::temporary_pool_name(spec.name));
  temporary_pool.tags[marks::replaces_tag] = spec.name;
  const auto api = options.infra_only ? nullptr : api_of(job, session, site);
  const std::string objection = objection_to_replacing(job, site, step, options);
  pools::plan_replacement(job, site, step,
                          step.action == engine::Action::Replace ? step.reason : "it is to get fresh nodes",
                          {.pool = std::make_shared<AgentPool>(pool, spec, api),
                           .temporary_pool = std::make_shared<AgentPool>(temporary_pool, spec, api),
                           .pool_is = condition_of(step.resource, live, is_rolled),
                           .temporary_is = condition_of(temporary_pool, live_temporary_pool),
                           .disruption = {.pool = spec.name,
                                          .nodes = count_of(model),
                                          .wanted = pools::starting_count(spec, count_of(model)),
                                          .by_temporary_pool = true}});
  step.effects.push_back({.what = "its temporary pool", .id = temporary_pool.id});
  if (!objection.empty()) engine::refuse(step, objection);
  // The cluster must be allowed into a new subnet first.
  for (const engine::Step& other : job.steps) {
    const bool grants = other.id.is_a(types::role_assignment) && other.resource.owner == site.owner;
    if (grants) job.steps.order({other.key()}, step.key());
  }
  if (!live_temporary_pool.is_null()) job.handled_by_other_steps.insert(temporary_pool.id);
}

void add_shrinking(Job& job, const Session& session, const blueprint::Site& site, const config::NodePool& spec,
                   bool drains) {
  engine::Step& step = job.steps.at(site.pool(spec.name));
  const engine::FieldChange* count = step.change_at(count_pointer);
  const int live = count_of(body_in(job.state, step.id));
  const int most = spec.autoscale     ? spec.autoscale->max
                   : count != nullptr ? static_cast<int>(core::integer_at(*count->to, ""))
                                      : live;
  const bool is_in_place = step.action == engine::Action::Update || step.action == engine::Action::Roll;
  if (!is_in_place || most >= live) return;

  if (drains && !has_failed(job, step.id)) {
    pools::plan_shrinking(job, site, step, spec.name,
                          std::make_shared<AgentPool>(step.resource, spec, api_of(job, session, site)), live, most,
                          surplus_nodes(spec.name, live, most));
    return;
  }
  pools::declare_move(
      job, step,
      {.kind = rehearsal::Move::Kind::Remove, .pool = spec.name, .count = most, .manner = {.by_azure = true}});
  if (step.action == engine::Action::Update)
    pools::declare_departure(job, step, {Departure::Kind::ByAzure, pools::nodes_of({spec.name})});
}

// The pods that a taint or a drain sets free may need the nodes that other pools are about to get. So the steps that
// move no pod come first, then those in which AKS moves them, and last those in which we do.
void drain_after_growing(Job& job, const blueprint::Site& site) {
  const auto is_pool = [&](const ResourceId& id) { return id.is_a(types::agent_pool) && id.parent() == site.id; };
  const auto turn_of = [](const engine::Step& step) {
    const engine::FieldChange* taints = step.change_at("/properties/nodeTaints");
    const bool evicts =
        step.action == engine::Action::Update && taints != nullptr && core::dump(*taints->to).contains(":NoExecute");
    return step.task ? 2 : step.action == engine::Action::Roll || evicts ? 1 : 0;
  };
  std::array<StepIds, 3> awaited;  // By the turn of those that wait.
  for (const config::NodePool& spec : site.cluster.node_pools) {
    const engine::Step& step = job.steps.at(site.pool(spec.name));
    if (std::ranges::any_of(step.resource.needs, is_pool)) continue;
    for (StepIds& later : awaited | std::views::drop(turn_of(step) + 1)) later.push_back(step.key());
  }
  for (const config::NodePool& spec : site.cluster.node_pools)
    job.steps.order(awaited.at(turn_of(job.steps.at(site.pool(spec.name)))), site.pool(spec.name));
}

// New pools wait for the cluster's step, and so are of no help to the drains that it causes.
void declare_new_pools(Job& job, const blueprint::Site& site) {
  for (const config::NodePool& spec : site.cluster.node_pools) {
    const engine::Step& step = job.steps.at(site.pool(spec.name));
    if (step.action == engine::Action::Create)
      pools::declare_move(job, step, {.pool = spec.name, .count = config::initial_count(spec)});
  }
}

}  // namespace

void AksPlane::plan_pools(Job& job, const Session& session, const blueprint::Site& site,
                          const ApplyOptions& options) const {
  keep_nodes_connected(job, site);
  for (const config::NodePool& spec : site.cluster.node_pools) {
    const engine::Step& step = job.steps.at(site.pool(spec.name));
    if (step.action != engine::Action::Replace) declare_marks(job, step);
  }
  const std::size_t moves_before = job.node_moves.size();
  add_aks_upgrade(job, session, site, make_room_first(job, site));
  note_reimaging(job, session, site);
  if (job.node_moves.size() > moves_before) declare_new_pools(job, site);
  for (const config::NodePool& spec : site.cluster.node_pools) {
    engine::Step& step = job.steps.at(site.pool(spec.name));
    const bool is_replaced = step.action == engine::Action::Replace;
    add_replacement(job, session, site, spec, options);
    if (is_replaced) declare_marks(job, step);  // Only the new nodes get them.
    if (step.action == engine::Action::Roll) {
      step.nodes = count_of(body_in(job.state, step.id));
      step.reason += "; AKS drains and replaces the nodes, with surge";
      pools::declare_departure(job, step, {Departure::Kind::ByAzure, pools::nodes_of({spec.name})});
    }
    add_shrinking(job, session, site, spec, !options.infra_only);
    if (std::ranges::contains(options.roll, spec.name)) add_image_upgrade(job, step.id);
    if (step.action == engine::Action::Roll) declare_reimaging(job, session, step, step.id);
    declare_resumption(job, session, step);
  }
  drain_after_growing(job, site);
  refuse_conflicts_with_kept(job, site, options.catalog);
}

void AksPlane::add_removal(Job& job, const Session& session, const blueprint::Site& site, engine::Step deletion,
                           bool drains) const {
  engine::Step& step = job.steps.add(std::move(deletion));
  if (!step.id.is_a(types::agent_pool)) return;
  if (drains) {
    step.task = [api = api_of(job, session, site)](const Work& work) {
      return retire_agent_pool(work, api.get(), work.step.resource);
    };
  }
  step.nodes = count_of(body_in(job.state, step.id));
  if (step.nodes == 0) return;
  step.reason += fmt::format("; {} {}", step.nodes == 1 ? "its node is" : "its nodes are",
                             drains ? job.draining.in_words() : "not drained, because of --infra-only");
  job.steps.order(job.steps.planned({readiness_id(site)}), step.key());
  pools::declare_departure(job, step, {Departure::Kind::Removed, pools::nodes_of({step.id.name()})});
  pools::declare_move(job, step,
                      {.kind = rehearsal::Move::Kind::Remove, .pool = step.id.name(), .manner = {.drains = drains}});
}

}  // namespace azkctl::planes
