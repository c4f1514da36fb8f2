#include "local/kubernetes/nodes.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "local/azure/aks/node_group.h"
#include "local/azure/catalog.h"
#include "local/azure/network/network.h"
#include "local/kubernetes/node_model.h"
#include "local/kubernetes/objects.h"
#include "local/kubernetes/system.h"

namespace azkctl::local::kubernetes {
namespace {

// Holds the labels, taints and version last set, which tells the pool's taints from those that others have added.
constexpr auto pool_settings_pointer = "/metadata/annotations/local.azkctl~1pool-settings";
constexpr auto leases_path = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/";
constexpr auto csi_nodes_path = "/apis/storage.k8s.io/v1/csinodes/";

std::string name_of(const Json& object) { return core::text_at(object, "/metadata/name"); }

Json conditions_of(const Site& site, bool ready) {
  Json conditions = Json::array();
  for (const std::string type : {"MemoryPressure", "DiskPressure", "PIDPressure", "Ready"}) {
    conditions.push_back({{"type", type},
                          {"status", type == "Ready" && ready ? "True" : "False"},
                          {"lastHeartbeatTime", site.now()},
                          {"lastTransitionTime", site.now()}});
  }
  conditions.back()["reason"] = ready ? "KubeletReady" : "KubeletNotReady";
  conditions.back()["message"] =
      ready ? "The node is simulated." : "NetworkPluginNotReady: no network plugin runs yet.";
  return conditions;
}

// The scheduler takes a node's disk limit from here.
Json csi_node_of(const std::string& name, const Json& pool) {
  const Json driver = {
      {"name", disk_driver},
      {"nodeID", name},
      {"topologyKeys", Json::array({disk_zone_label})},
      {"allocatable", {{"count", azure::find_size(core::text_at(pool, "/vmSize"))->data_disks.value_or(16)}}}};
  return {{"apiVersion", "storage.k8s.io/v1"},
          {"kind", "CSINode"},
          {"metadata", {{"name", name}}},
          {"spec", {{"drivers", Json::array({driver})}}}};
}

// `live` is null for a new one.
Result<> write_node(const Site& site, const Json& pool, Json node, const Json& live) {
  const std::string settings = core::dump({{"labels", node["metadata"]["labels"]},
                                           {"taints", node["spec"]["taints"]},
                                           {"version", pool.at("currentOrchestratorVersion")}});
  if (settings == core::text_at(live, pool_settings_pointer) && !core::at(live, "/status/addresses").is_null())
    return {};

  const Json earlier = core::parse_json(core::text_at(live, pool_settings_pointer)).value_or(nullptr);
  Json& taints = node["spec"]["taints"];
  for (const Json& taint : core::list_at(live, "/spec/taints")) {
    const auto collides = [&](const Json& own) {
      return own.at("key") == taint.at("key") && own.at("effect") == taint.at("effect");
    };
    if (std::ranges::none_of(core::list_at(earlier, "/taints"), collides) && std::ranges::none_of(taints, collides)) {
      taints.push_back(taint);
    }
  }
  if (!live.is_null()) node["metadata"]["resourceVersion"] = core::at(live, "/metadata/resourceVersion");
  core::put(node, pool_settings_pointer, settings);

  const std::string name = name_of(node);
  Json status = std::move(node["status"]);
  node.erase("status");
  status["addresses"] = Json::array({{{"type", "InternalIP"}, {"address", site.machines.at(name).address}},
                                     {{"type", "Hostname"}, {"address", name}}});
  // A node without conditions would lose its not-ready taint for a moment, and be given pods.
  if (live.is_null()) node["status"]["conditions"] = status["conditions"] = conditions_of(site, false);
  TRY(site.api.apply(path_of("nodes", node), node, "aks"));
  TRY(site.api.apply(csi_nodes_path + name, csi_node_of(name, pool), "aks"));
  TRY(site.api.merge_patch(path_of("nodes", node) + "/status", {{"status", status}}));
  return {};
}

Result<> note_machine(Site& site, const Json& pool, const Json& node) {
  if (site.machines.contains(name_of(node))) return {};
  const auto subnet = azure::range_of(*site.cloud.get(azure::subnet_id_of(*site.cluster, pool)));
  if (!subnet) return fail(fmt::format("the subnet of {} is gone", name_of(node)));
  std::string address = core::text_at(node, "/status/addresses/0/address");
  if (address.empty()) address = TRY(site.addresses.take(*subnet));
  site.machines[name_of(node)] = {
      .address = address,
      .pod_range =
          core::parse_cidr(core::text_at(*site.cluster, "/properties/networkProfile/podCidr")).value_or(*subnet),
      .zone = core::text_at(node, core::child_pointer("/metadata/labels", disk_zone_label)),
      .pool = core::text_at(pool, "/name")};
  return {};
}

Result<> renew_lease(Site& site, const std::string& name) {
  core::Time& due = site.machines.at(name).lease_due;
  if (site.clock.now() < due) return {};
  const Json spec = {{"holderIdentity", name}, {"leaseDurationSeconds", 40}, {"renewTime", site.now()}};
  TRY(site.api.apply(
      leases_path + name,
      {{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}, {"metadata", {{"name", name}}}, {"spec", spec}},
      "kubelet"));
  due = site.clock.now() + std::chrono::seconds(5);
  return {};
}

// Keeps a node alive, and returns whether it is waiting to turn Ready. With a model, the node is made to match that.
Result<bool> sync_node(Site& site, const Json& pool, const Json& model, const Json& live, bool may_be_ready) {
  const Json& node = live.is_null() ? model : live;
  TRY(note_machine(site, pool, node));
  if (!model.is_null()) TRY(write_node(site, pool, model, live));
  TRY(renew_lease(site, name_of(node)));
  if (is_ready(live)) return false;
  if (live.is_null() || !may_be_ready) return true;
  TRY(site.api.merge_patch(path_of("nodes", live) + "/status",
                           {{"status", {{"conditions", conditions_of(site, true)}}}}));
  return false;
}

// Takes the pool's nodes out of `unclaimed`, and returns whether any of them is waiting to turn Ready.
Result<bool> sync_pool(Site& site, const Json& pool, std::map<std::string, Json>& unclaimed, bool may_be_ready) {
  std::vector<std::pair<Json, Json>> nodes;  // Each one's model, and its Node.
  if (core::text_at(pool, "/provisioningState") == "Succeeded" || core::flag_at(pool, "/rollout/running")) {
    const auto outdated = core::list_at(pool, outdated_instances_pointer).get<std::set<int>>();
    const auto extra = core::list_at(pool, extra_instances_pointer).get<std::set<int>>();
    std::set<int> instances = extra;
    for (int index = 0; index < core::integer_at(pool, "/count"); ++index) instances.insert(instance_at(pool, index));
    for (const int instance : instances) {
      Json model = model_instance(*site.cluster, pool, instance);
      auto claimed = unclaimed.extract(name_of(model));
      // What is about to be reimaged or deleted stays as it is.
      if (claimed && (outdated.contains(instance) || extra.contains(instance))) model = nullptr;
      nodes.emplace_back(std::move(model), claimed ? std::move(claimed.mapped()) : Json());
    }
  } else {
    const std::string label = core::child_pointer("/metadata/labels", pool_label);
    for (const auto& [name, node] : unclaimed) {
      if (core::at(node, label) == pool.at("name")) nodes.emplace_back(nullptr, node);
    }
    for (const auto& [model, live] : nodes) unclaimed.erase(name_of(live));
  }
  bool waiting = false;
  for (const auto& [model, live] : nodes) waiting = TRY(sync_node(site, pool, model, live, may_be_ready)) || waiting;
  return waiting;
}

}  // namespace

// A cluster made without a network plugin has no Ready node until its user installs one.
// https://learn.microsoft.com/azure/aks/use-byo-cni
Result<bool> has_network_plugin(const Site& site) {
  if (core::text_at(*site.cluster, "/properties/networkProfile/networkPlugin") != "none") return true;
  const Json daemons = TRY(site.api.list("/apis/apps/v1/daemonsets"));
  return std::ranges::any_of(daemons, [](const Json& daemon) {
    return core::flag_at(daemon, "/spec/template/spec/hostNetwork") &&
           !core::at(daemon, "/metadata/labels").contains(aks_label);
  });
}

// The garbage collector would take a minute to find the pods of a node that has gone.
Result<> remove_node(Site& site, const std::string& name) {
  TRY(site.api.remove("/api/v1/nodes/" + name));
  if (const auto machine = site.machines.extract(name)) site.addresses.give_back(machine.mapped().address);
  const Json pods = TRY(site.api.list("/api/v1/pods?fieldSelector=spec.nodeName%3D" + name));
  for (const Json& pod : pods) TRY(site.api.remove(path_of("pods", pod) + "?gracePeriodSeconds=0"));
  TRY(site.api.remove(csi_nodes_path + name));
  return site.api.remove(leases_path + name);
}

Result<PoolNames> sync_nodes(Site& site, const PoolNames& pools) {
  const auto is_named = [&](const std::string& pool) { return pools.empty() || pools.contains(pool); };
  const std::string selector =
      pools.empty() ? pool_label : fmt::format("{} in ({})", pool_label, fmt::join(pools, ","));
  std::map<std::string, Json> unclaimed;
  for (Json& node : TRY(site.api.list("/api/v1/nodes?labelSelector=" + http::escape(selector)))) {
    site.addresses.note(core::text_at(node, "/status/addresses/0/address"));
    const std::string name = name_of(node);
    unclaimed[name] = std::move(node);
  }
  // Someone has deleted their Nodes, and the next machine of such a name must not inherit anything.
  for (const auto& [name, machine] : std::map(site.machines)) {
    if (is_named(machine.pool) && !unclaimed.contains(name)) TRY(remove_node(site, name));
  }
  const bool may_be_ready = TRY(has_network_plugin(site));

  // One pool that Kubernetes refuses must not cost the others their leases.
  Result<PoolNames> waiting;
  for (const Json& pool : core::list_at(*site.cluster, "/properties/agentPoolProfiles")) {
    if (!is_named(core::text_at(pool, "/name"))) continue;
    const Result<bool> own = sync_pool(site, pool, unclaimed, may_be_ready);
    if (waiting && !own) waiting = std::unexpected(own.error());
    if (waiting && *own) waiting->insert(core::text_at(pool, "/name"));
  }
  if (!waiting) return waiting;
  for (const auto& [name, node] : unclaimed) TRY(remove_node(site, name));
  return waiting;
}

}  // namespace azkctl::local::kubernetes
