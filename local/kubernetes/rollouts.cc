#include "local/kubernetes/rollouts.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/pool_machines.h"
#include "local/kubernetes/node_model.h"
#include "local/kubernetes/nodes.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr core::Duration between_checks = std::chrono::milliseconds(100);
constexpr core::Duration between_evictions = std::chrono::milliseconds(200);
constexpr core::Duration longest_boot = std::chrono::minutes(3);

// In Azure a reimage takes minutes, so the pods that have left find their places without that node. Here it lasts
// until the scheduler has tried them all, within these limits.
constexpr core::Duration shortest_reimage = std::chrono::milliseconds(200);
constexpr core::Duration longest_reimage = std::chrono::seconds(5);

std::string pool_id_of(const Site& site, const Json& pool) {
  return core::text_at(*site.cluster, "/id") + "/agentPools/" + core::text_at(pool, "/name");
}

std::string instance_name(const Site& site, const Json& pool, int instance) {
  return azure::pool_machine_name(*site.cluster, core::text_at(pool, "/name"), pool, instance);
}

// AKS tells of an upgrade in events: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
void record_event(const Site& site, const std::string& node, const std::string& reason, const std::string& message) {
  std::ignore =
      site.api.create("/api/v1/namespaces/default/events", {{"metadata", {{"generateName", node + "."}}},
                                                            {"involvedObject", {{"kind", "Node"}, {"name", node}}},
                                                            {"type", "Normal"},
                                                            {"reason", reason},
                                                            {"message", message},
                                                            {"source", {{"component", "azkctl-local"}}},
                                                            {"firstTimestamp", site.now()}});
}

// The taint goes a moment after the node has turned Ready.
bool takes_pods(const Json& node) {
  return is_ready(node) && std::ranges::none_of(core::list_at(node, "/spec/taints"), [](const Json& taint) {
           return core::text_at(taint, "/key") == "node.kubernetes.io/not-ready";
         });
}

// Without a network plugin no node is ever Ready, and to be registered is enough.
Result<bool> are_all_up(const Site& site, const Json& pool, bool may_lag) {
  const std::string path = fmt::format("/api/v1/nodes?labelSelector={}%3D{}", pool_label, core::text_at(pool, "/name"));
  const Json nodes = TRY(may_lag ? list_cached(site.api, path) : site.api.list(path));
  if (std::ssize(nodes) < core::integer_at(pool, "/count") + std::ssize(core::list_at(pool, extra_instances_pointer)))
    return false;
  return std::ranges::all_of(nodes, takes_pods) || !TRY(has_network_plugin(site));
}

Result<bool> has_scheduler_caught_up(const Site& site) {
  const Json unplaced = TRY(list_cached(site.api, "/api/v1/pods?fieldSelector=spec.nodeName%3D"));
  return std::ranges::none_of(unplaced, [](const Json& pod) {
    return core::text_at(pod, "/spec/schedulerName") == "default-scheduler" &&
           core::list_at(pod, "/status/conditions").empty();
  });
}

// An upgrade cordons a Spot node and does not drain it: https://learn.microsoft.com/azure/aks/spot-node-pool
Eviction eviction_for(const Json& pool, bool is_extra) {
  if (core::text_at(pool, "/scaleSetPriority") == "Spot" && !is_extra) return Eviction::None;
  return core::flag_at(pool, "/rollout/force") ? Eviction::Forced : Eviction::ByBudget;
}

// However fast the cloud runs, a drain gets a second for each of its minutes, and five at least.
DrainLimits limits_of(const Json& pool) {
  const std::int64_t minutes = core::integer_at(pool, "/upgradeSettings/drainTimeoutInMinutes", 30);
  return {.in_all = core::Duration(core::integer_at(pool, "/rollout/drainMs")),
          .since_progress = std::chrono::seconds(std::max(minutes, 5L))};
}

}  // namespace

Result<bool> Rollout::step(Site& site, const Json& pool) {
  if (site.clock.now() < due_) return false;
  due_ = site.clock.now() + (batch_.empty() ? between_checks : between_evictions);
  if (batch_.empty()) {
    const bool are_up = TRY(may_go_on(site, pool));
    if (!are_up && site.clock.now() < *waiting_since_ + longest_boot) return false;
    if (!are_up) outcome_ = fail("The pool's new nodes have not turned Ready.", {}, "NodesNotReady");
    const std::vector<int> instances = are_up ? next_batch(pool) : std::vector<int>();
    if (instances.empty()) {
      site.cloud.end_rollout(pool_id_of(site, pool), outcome_);
      return true;
    }
    TRY(begin_batch(site, pool, instances));
  }
  for (auto work = batch_.begin(); work != batch_.end();) {
    const bool is_over = TRY(advance(site, pool, *work));
    work = is_over ? batch_.erase(work) : work + 1;
  }
  return false;
}

// The nodes must be seen up twice, so that the pods which have waited for them come before those of the next batch.
Result<bool> Rollout::may_go_on(const Site& site, const Json& pool) {
  if (!waiting_since_) waiting_since_ = site.clock.now();
  const bool are_up = TRY(are_all_up(site, pool, !nodes_were_ready_));
  return std::exchange(nodes_were_ready_, are_up) && are_up;
}

// A surge node stays for each quarantined one.
std::vector<int> Rollout::next_batch(const Json& pool) const {
  const auto unblocked = [&](const char* pointer) {
    auto instances = core::list_at(pool, pointer).get<std::vector<int>>();
    std::erase_if(instances, [&](int instance) { return blocked_.contains(instance); });
    return instances;
  };
  if (std::vector<int> outdated = unblocked(outdated_instances_pointer); !outdated.empty() && !has_stopped_) {
    outdated.resize(std::min<std::size_t>(outdated.size(), core::integer_at(pool, "/rollout/atOnce")));
    return outdated;
  }
  std::vector<int> extra = unblocked(extra_instances_pointer);
  extra.erase(extra.begin(), extra.begin() + std::min(std::ssize(extra), quarantined_));
  return extra;
}

// All are cordoned before any is drained.
Result<> Rollout::begin_batch(const Site& site, const Json& pool, const std::vector<int>& instances) {
  for (const int instance : instances) TRY(set_cordon(site, instance_name(site, pool, instance), true));
  for (const int instance : instances) {
    const std::string node = instance_name(site, pool, instance);
    const bool is_extra = std::ranges::contains(core::list_at(pool, extra_instances_pointer), Json(instance));
    batch_.push_back({.instance = instance,
                      .is_extra = is_extra,
                      .drain = Drain(node, eviction_for(pool, is_extra), limits_of(pool), site.clock.now())});
    record_event(site, node, "Drain", "Draining node: " + node);
  }
  nodes_were_ready_ = false;
  waiting_since_.reset();
  return {};
}

// Returns whether the work on the node is over. A reimaged machine registers again, like any machine without a Node.
Result<bool> Rollout::advance(Site& site, const Json& pool, NodeWork& work) {
  if (!work.emptied) {
    const Drain::State state = TRY(work.drain.step(site));
    if (state == Drain::State::Blocked) return handle_blocked_drain(site, pool, work).transform([] { return true; });
    if (state == Drain::State::Going) return false;
    work.emptied = site.clock.now();
  }
  if (!work.is_extra) {
    const core::Duration soak(core::integer_at(pool, "/rollout/soakMs"));
    const core::Duration spent = site.clock.now() - *work.emptied - soak;
    if (spent < shortest_reimage || (spent < longest_reimage && !TRY(has_scheduler_caught_up(site)))) return false;
  }
  const std::string& node = work.drain.node();
  TRY(remove_node(site, node));
  site.cloud.finish_instance(pool_id_of(site, pool), work.instance);
  record_event(site, node, work.is_extra ? "Surge" : "Upgrade",
               (work.is_extra ? "Removed node: " : "Reimaged node: ") + node);
  return true;
}

// By undrainableNodeBehavior, as AKS's API describes it. With Schedule, the default, the node takes pods again and the
// upgrade stops. With Cordon it goes on, for as long as a surge node can take each blocked one's place.
Result<> Rollout::handle_blocked_drain(const Site& site, const Json& pool, const NodeWork& work) {
  if (!work.is_extra && core::text_at(pool, "/upgradeSettings/undrainableNodeBehavior") == "Cordon") {
    TRY(site.api.merge_patch("/api/v1/nodes/" + work.drain.node(),
                             {{"metadata", {{"labels", {{"kubernetes.azure.com/upgrade-status", "Quarantined"}}}}}}));
    has_stopped_ = std::cmp_greater(++quarantined_, core::list_at(pool, extra_instances_pointer).size());
  } else {
    TRY(set_cordon(site, work.drain.node(), false));
    has_stopped_ = true;
  }
  blocked_.insert(work.instance);
  if (outcome_) outcome_ = std::unexpected(work.drain.failure());
  return {};
}

Result<> Rollouts::step(Site& site) {
  std::map<std::string, Rollout> going_on;
  Result<> result;
  for (const Json& pool : core::list_at(*site.cluster, "/properties/agentPoolProfiles")) {
    if (!core::flag_at(pool, "/rollout/running")) continue;
    const std::string name = core::text_at(pool, "/name");
    Rollout& rollout = by_pool_[name];
    const Result<bool> has_ended = rollout.step(site, pool);
    if (!has_ended) result = std::unexpected(has_ended.error());
    if (!has_ended.value_or(false)) going_on.emplace(name, std::move(rollout));
  }
  by_pool_ = std::move(going_on);
  return result;
}

}  // namespace azkctl::local::kubernetes
