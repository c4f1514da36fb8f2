#include "lifecycle/health.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "engine/ownership.h"
#include "lifecycle/machine_health.h"

namespace azkctl::lifecycle {
namespace {

std::string state_of(const Json& body) {
  const bool stopped = engine::phase_of(body) == engine::Phase::Succeeded &&
                       core::text_at(body, "/properties/powerState/code") == "Stopped";
  return stopped ? "Stopped" : core::text_at(body, "/properties/provisioningState");
}

PoolHealth pool_health(const Json& body) {
  const Json& properties = core::at(body, "/properties");
  PoolHealth pool{.name = core::text_at(body, "/name"),
                  .mode = core::text_at(properties, "/mode"),
                  .vm_size = core::text_at(properties, "/vmSize"),
                  .os = core::text_at(properties, "/osType"),
                  .spot = core::text_at(properties, "/scaleSetPriority") == "Spot",
                  .version = core::text_at(properties, "/currentOrchestratorVersion"),
                  .state = state_of(body),
                  .count = core::integer_at(properties, "/count")};
  if (core::flag_at(properties, "/enableAutoScaling")) {
    pool.autoscale = {static_cast<int>(core::integer_at(properties, "/minCount")),
                      static_cast<int>(core::integer_at(properties, "/maxCount"))};
  }
  return pool;
}

Result<> add_nodes(ClusterApi& api, Health& health) {
  Result<std::vector<kube::Node>> nodes = api.client().and_then(kube::list_nodes);
  if (!nodes && nodes.error().code == core::codes::interrupted) return std::unexpected(nodes.error());
  if (!nodes) {
    health.notes.push_back("the nodes are unknown: " + nodes.error().message);
    return {};
  }
  health.nodes = *std::move(nodes);
  for (PoolHealth& pool : health.pools) {
    pool.ready = std::ranges::count_if(health.nodes,
                                       [&](const kube::Node& node) { return node.ready && node.pool == pool.name; });
    if (pool.state == "Succeeded" && *pool.ready < pool.count) {
      health.problems.push_back(
          fmt::format("pool {} has {} of {} Ready", pool.name, *pool.ready, core::counted(pool.count, "node")));
    }
  }
  for (const kube::Node& node : health.nodes) {
    if (!node.trouble.empty()) health.problems.push_back(fmt::format("node {}: {}", node.name, node.trouble));
  }
  return {};
}

Result<> describe_managed_cluster(const Session& session, const blueprint::Site& site, Health& health) {
  const core::Document cluster = TRY(session.arm.get(arm::path_of(health.id)));
  if (cluster->is_null()) return {};
  health.location = core::text_at(*cluster, "/location");
  health.version = core::text_at(*cluster, "/properties/currentKubernetesVersion");
  health.state = state_of(*cluster);
  health.endpoint =
      core::text_at(*cluster, core::at(*cluster, "/properties/privateFQDN").is_null() ? "/properties/fqdn"
                                                                                      : "/properties/privateFQDN");
  if (engine::owner_of(*cluster, engine::Mark::TopTags, health.id).identity != site.owner)
    health.notes.emplace_back("azkctl did not create this cluster");
  if (engine::phase_of(*cluster) == engine::Phase::Failed)
    health.problems.emplace_back("the cluster's last operation failed; `azkctl apply` sends it again");

  const std::vector<core::Document> pools = TRY(session.arm.list(arm::list_path(health.id, types::agent_pool)));
  for (const core::Document& pool : pools) health.pools.push_back(pool_health(*pool));
  return {};
}

}  // namespace

Result<Health> examine_health(const Session& session, const Target& target) {
  const blueprint::Site site = target.site();
  const bool on_aks = target.cluster.plane == config::Plane::Aks;
  Health health{.name = target.cluster.name, .id = site.id, .state = "Absent"};
  if (on_aks) TRY(describe_managed_cluster(session, site, health));
  const engine::State machines = on_aks ? engine::State() : TRY(describe_machines(session, target, health));
  if (health.state == "Absent") {
    health.problems.emplace_back("the cluster does not exist; `azkctl apply` creates it");
    return health;
  }
  for (const PoolHealth& pool : health.pools) {
    if (pool.state == "Failed" || pool.state == "Canceled")
      health.problems.push_back(fmt::format("the last operation on pool {} failed", pool.name));
  }
  for (const config::NodePool& wanted : target.cluster.node_pools) {
    if (!std::ranges::contains(health.pools, wanted.name, &PoolHealth::name))
      health.problems.push_back(fmt::format("pool {} does not exist", wanted.name));
  }
  if (health.state == "Creating" || health.state == "Stopped") return health;
  const std::shared_ptr<ClusterApi> api = open_api(session, site);
  TRY(add_nodes(*api, health));
  if (!on_aks && !health.nodes.empty()) TRY(add_expiries(session, site, machines, *api, health));
  return health;
}

}  // namespace azkctl::lifecycle
