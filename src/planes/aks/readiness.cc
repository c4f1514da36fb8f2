// Waiting until an AKS cluster's nodes are Ready.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "planes/aks/access.h"
#include "planes/aks/plane.h"

namespace azkctl::planes {
namespace {

// AKS itself gives up on a node after 15 minutes.
constexpr auto node_timeout = std::chrono::minutes(15);

// A new cluster's name takes a while to resolve, and new authorized ranges up to two minutes to hold.
constexpr auto new_api_timeout = std::chrono::minutes(3);

struct AwaitedPool {
  ResourceId id;
  engine::Action action = engine::Action::Keep;
};

struct Awaited {
  ResourceId cluster;
  bool prunes = false;
  bool cluster_changed = false;
  bool grants_roles = false;
  std::vector<AwaitedPool> pools;
};

// Without a network plugin no node is Ready until the user installs one, perhaps through `manifests`.
bool lacks_plugin(const Json& cluster) {
  return core::equals_ignoring_case(core::text_at(cluster, "/properties/networkProfile/networkPlugin"), "none");
}

// What is still missing in the pool; empty if nothing.
std::string shortfall(const AwaitedPool& pool, const Json& body, std::vector<kube::Node> nodes,
                      bool registered_is_enough) {
  std::erase_if(nodes, [&](const kube::Node& node) { return !core::equals_ignoring_case(node.pool, pool.id.name()); });
  const std::int64_t ready =
      registered_is_enough ? std::ssize(nodes) : std::ranges::count(nodes, true, &kube::Node::ready);
  const std::int64_t count = engine::is_stopped(body) ? 0 : core::integer_at(body, "/properties/count");
  const bool autoscaled = core::flag_at(body, "/properties/enableAutoScaling");
  // The autoscaler may have moved on since the count was read.
  const std::int64_t least = autoscaled && pool.action != engine::Action::Create
                                 ? std::min(count, core::integer_at(body, "/properties/minCount"))
                                 : count;
  const bool shrinking = !autoscaled && pool.action == engine::Action::Update && ready > count;
  if (ready >= least && !shrinking) return {};

  std::string words = fmt::format("pool {} has {} of {} Ready", pool.id.name(), ready, core::counted(least, "node"));
  const auto unready = std::ranges::find_if(nodes, [](const kube::Node& node) { return !node.problem.empty(); });
  return unready != nodes.end() ? fmt::format("{} ({}: {})", words, unready->name, unready->problem) : words;
}

Result<kube::Client> reach(const Work& work, ClusterApi& api, const Awaited& awaited, const Json& cluster) {
  const bool is_private = core::flag_at(cluster, "/properties/apiServerAccessProfile/enablePrivateCluster");
  Result<kube::Client> client = api.client();
  Result<> answered = client.transform([](const kube::Client&) {});
  if (client) {
    const core::Duration timeout =
        awaited.cluster_changed && !is_private ? new_api_timeout : core::Duration(std::chrono::seconds(1));
    answered = work.wait_until(
        timeout, [&] { return client->get("/version").transform([](const Json&) { return std::string(); }); });
    if (uses_entra(cluster) && (answered || kube::is_denied(answered.error())))
      answered = await_admittance(work, *client, awaited.cluster_changed || awaited.grants_roles);
  }
  if (answered) return client;
  const Error& error = answered.error();
  if (!client && error.code != kube::needs_plugin) return client;
  if (error.code == kube::needs_plugin)
    return fail(error.message, "check the nodes and apply the manifests with kubectl", left_undone);
  if (!is_out_of_reach(error)) return std::unexpected(error);
  if (is_private) {
    return fail("the cluster is private, and its API does not answer from here: " + error.message,
                "run the same command from inside its network, or with HTTPS_PROXY set to a proxy there", left_undone);
  }
  return fail(error.message,
              "is this machine's address in controlPlane.authorizedRanges? --infra-only leaves Kubernetes alone");
}

Result<> await_nodes(const Work& work, ClusterApi& api, const Awaited& awaited) {
  const core::Document cluster = work.driver.known(awaited.cluster);
  if (engine::is_stopped(*cluster)) return fail("the cluster is stopped", "start it with `azkctl start`", left_undone);
  if (awaited.cluster_changed && uses_entra(*cluster)) api.forget();  // It may have handed out a certificate before.
  const kube::Client client = TRY(reach(work, api, awaited, *cluster));
  TRY(work.take_lease(api));

  return work.wait_until(node_timeout, [&]() -> Result<std::string> {
    const std::vector<kube::Node> nodes = TRY(kube::list_nodes(client));
    for (const kube::Node& node : nodes) {
      const bool stays =
          !awaited.prunes ||
          std::ranges::contains(awaited.pools, awaited.cluster.child("agentPools", node.pool), &AwaitedPool::id);
      if (node.cordoned_by_us && stays) TRY(kube::uncordon(client, node.name));
    }
    for (const AwaitedPool& pool : awaited.pools) {
      if (std::string missing = shortfall(pool, *work.driver.known(pool.id), nodes, lacks_plugin(*cluster));
          !missing.empty())
        return missing;
    }
    return "";
  });
}

}  // namespace

Result<> await_agent_pool(const Work& work, ClusterApi& api, const ResourceId& pool) {
  // With `prunes`, only this pool's cordons are lifted.
  return await_nodes(work, api, {.cluster = pool.parent(), .prunes = true, .pools = {{pool, engine::Action::Create}}});
}

Result<> await_agent_pools(const Work& work, ClusterApi& api, const ResourceId& cluster, const engine::State& state) {
  Awaited awaited{.cluster = cluster, .cluster_changed = true};
  for (const auto& [id, body] : state) {
    if (id.is_a(types::agent_pool) && id.parent() == cluster) awaited.pools.push_back({id});
  }
  return await_nodes(work, api, awaited);
}

// The step also lifts the cordons of a drain that was cut short, unless --prune is about to go on with it. If a private
// API cannot be reached, it ends as `left_undone`.
Result<> AksPlane::plan_nodes(Job& job, const Session& session, Target& live, const incluster::LocalFiles& /*files*/,
                              const blueprint::Inputs& /*inputs*/, const ApplyOptions& options) const {
  const blueprint::Site site = live.site();
  Awaited awaited{.cluster = site.id, .prunes = options.prune, .grants_roles = grants_kubernetes_roles(site)};
  StepIds after{site.id};
  for (const engine::Step& step : job.steps) {
    if (step.id == site.id) awaited.cluster_changed = step.is_change();
    if (!step.id.is_a(types::agent_pool) || step.id.parent() != site.id) continue;
    awaited.pools.push_back({step.id, step.action});
    after.push_back(step.key());
  }
  job.steps.add(readiness_step(site), after, [awaited, api = api_of(job, session, site)](const Work& work) {
    return await_nodes(work, *api, awaited);
  });
  return {};
}

}  // namespace azkctl::planes
