#include "lifecycle/health.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/temporary_pool.h"
#include "config/defaults.h"
#include "core/marks.h"
#include "engine/ownership.h"
#include "lifecycle/cluster_problems.h"
#include "lifecycle/machine_health.h"
#include "lifecycle/power.h"

namespace azkctl::lifecycle {
namespace {

std::string state_of(const Json& body) {
  const bool stopped = engine::phase_of(body) == engine::Phase::Succeeded && is_stopped(body);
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

// With Azure's reason, where it keeps one.
std::string failure_words(const Json& body) {
  const Json& error = core::at(body, "/properties/status/provisioningError");
  const std::string code = core::text_at(error, "/code");
  return fmt::format("failed{}; `azkctl apply` sends it again",
                     code.empty() ? "" : fmt::format(" with {}: {}", code, core::text_at(error, "/message")));
}

// `is_public`: then an API that does not answer is down, or does not let this machine in.
Result<> add_nodes(ClusterApi& api, bool is_public, Health& health) {
  Result<std::vector<kube::Node>> nodes = api.client().and_then(kube::list_nodes);
  if (!nodes && nodes.error().code == core::codes::interrupted) return std::unexpected(nodes.error());
  if (!nodes) {
    const bool is_down = is_public && is_transient(nodes.error());
    (is_down ? health.problems : health.notes).push_back("the nodes are unknown: " + nodes.error().message);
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
    if (node.ready) continue;
    health.problems.push_back(
        fmt::format("node {} has been NotReady since {}: {}", node.name, core::timestamp(node.changed), node.problem));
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
    health.problems.push_back("the cluster's last operation " + failure_words(*cluster));

  const std::vector<core::Document> pools = TRY(session.arm.list(arm::list_path(health.id, types::agent_pool)));
  for (const core::Document& pool : pools) {
    health.pools.push_back(pool_health(*pool));
    const std::string& name = health.pools.back().name;
    if (engine::phase_of(*pool) == engine::Phase::Failed)
      health.problems.push_back(fmt::format("the last operation on pool {} {}", name, failure_words(*pool)));
    note_temporary_pool(name, core::at(*pool, "/properties/tags"), health);
  }
  return {};
}

}  // namespace

void note_temporary_pool(const std::string& pool, const Json& tags, Health& health) {
  if (!tags.contains(marks::replaces_tag)) return;
  health.notes.push_back(
      fmt::format("pool {} stands in for {}, which is being replaced; if no run is at work, `azkctl apply` goes on",
                  pool, core::text_at(tags, core::child_pointer("", marks::replaces_tag))));
}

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
  for (const config::NodePool& wanted : target.cluster.node_pools) {
    if (!std::ranges::contains(health.pools, wanted.name, &PoolHealth::name))
      health.problems.push_back(fmt::format("pool {} does not exist", wanted.name));
  }
  if (health.state == "Stopped") health.notes.emplace_back("`azkctl start` starts it");
  if (std::ranges::contains(config::words("Creating", "Stopping", "Stopped", "Starting"), health.state)) return health;
  const std::shared_ptr<ClusterApi> api = open_api(session, site);
  TRY(add_nodes(*api, !config::is_private(target.cluster), health));
  if (health.nodes.empty()) return health;
  TRY(add_problems(TRY(api->client()), site, session.clock.now(), health));
  if (!on_aks) add_machines_without_nodes(machines, site, health);
  if (!on_aks) TRY(add_expiries(session, site, machines, *api, health));
  return health;
}

}  // namespace azkctl::lifecycle
