#include "ops/status.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/kube/lease.h"
#include "config/defaults.h"
#include "incluster/addons.h"
#include "incluster/deployment_health.h"
#include "ops/unplaced_pods.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

// Why the first of its pods that has a reason does not run.
Result<std::string> why_pods_lack(const kube::Client& client, const Json& controller) {
  const Json& wanted = core::at(controller, "/spec/selector/matchLabels");
  for (const Json& pod :
       TRY(client.list(fmt::format("/api/v1/namespaces/{}/pods", core::text_at(controller, "/metadata/namespace"))))) {
    Json labels = core::at(pod, "/metadata/labels");
    labels.merge_patch(wanted);
    if (labels != core::at(pod, "/metadata/labels")) continue;
    for (const Json& container : core::list_at(pod, "/status/containerStatuses")) {
      if (std::string reason = core::text_at(container, "/state/waiting/reason"); !reason.empty()) return ": " + reason;
    }
    for (const Json& condition : core::list_at(pod, "/status/conditions")) {
      if (core::text_at(condition, "/reason") == "Unschedulable") return ": " + core::text_at(condition, "/message");
    }
  }
  return "";
}

// A new cluster's own pods are still starting when its nodes are Ready.
bool is_new(const Json& controller, core::Time now) {
  const auto created = core::parse_timestamp(core::text_at(controller, "/metadata/creationTimestamp"));
  return created && now - *created < std::chrono::minutes(5);
}

Result<> add_lacking_pods(const kube::Client& client, const std::vector<incluster::InstalledRelease>& releases,
                          core::Time now, planes::Health& health) {
  for (const std::string_view kind : {"Deployment", "DaemonSet", "StatefulSet"}) {
    for (const Json& controller : TRY(client.list(fmt::format("/apis/apps/v1/{}s", core::lower(kind))))) {
      const std::string namespace_name = core::text_at(controller, "/metadata/namespace");
      const std::string release = core::text_at(controller, "/metadata/annotations/meta.helm.sh~1release-name");
      const bool is_daemon = kind == "DaemonSet";
      const std::int64_t wanted =
          core::integer_at(controller, is_daemon ? "/status/desiredNumberScheduled" : "/spec/replicas");
      const std::int64_t ready =
          core::integer_at(controller, is_daemon ? "/status/numberReady" : "/status/readyReplicas");
      const bool is_ours = std::ranges::contains(releases, release, &incluster::InstalledRelease::name);
      if (ready >= wanted || !(is_ours || is_judged_by_ready_pods(namespace_name))) continue;
      // While some pods are ready the workload still serves, as when a node joins, so that is only a note.
      (ready == 0 && (is_ours || !is_new(controller, now)) ? health.problems : health.notes)
          .push_back(fmt::format("{}{} {}/{} has {} of {} ready{}", is_ours ? fmt::format("add-on {}: ", release) : "",
                                 kind, namespace_name, core::text_at(controller, "/metadata/name"), ready,
                                 core::counted(wanted, "pod"), TRY(why_pods_lack(client, controller))));
    }
  }
  return {};
}

// A public API that does not answer is a problem: it is down, or does not let this machine in.
Result<> add_nodes(ClusterApi& api, bool is_public, planes::Health& health) {
  Result<std::vector<kube::Node>> nodes = api.client().and_then(kube::list_nodes);
  if (!nodes && nodes.error().code == core::codes::interrupted) return std::unexpected(nodes.error());
  if (!nodes) {
    const bool is_down = is_public && is_transient(nodes.error());
    (is_down ? health.problems : health.notes).push_back("the nodes are unknown: " + nodes.error().message);
    return {};
  }
  health.nodes = *std::move(nodes);
  for (planes::PoolHealth& pool : health.pools) {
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

}  // namespace

Result<> add_problems(const kube::Client& client, const blueprint::Site& site, core::Time now, planes::Health& health) {
  const kube::Lease lease = TRY(kube::read_lease(client));
  const bool is_at_work = !lease.holder.empty() && now - lease.renewed < 2 * lease.duration;
  if (is_at_work)
    health.notes.push_back(
        fmt::format("{} has been changing the cluster since {}", lease.holder, core::timestamp(lease.acquired)));
  for (const kube::Node& node : health.nodes) {
    if (node.cordoned_by_us && !is_at_work)
      health.problems.push_back(
          fmt::format("node {} is cordoned by a run that was cut short; `azkctl apply` finishes that run", node.name));
  }
  const std::vector<incluster::InstalledRelease> releases =
      TRY(incluster::installed_releases(client, incluster::owner_label_value(site)));
  for (const incluster::InstalledRelease& release : releases) {
    if (release.status != "deployed" && !is_at_work)
      health.problems.push_back(
          fmt::format("add-on {} was left as {}; `azkctl apply` applies it again", release.name, release.status));
  }
  const auto names =
      releases | std::views::transform(&incluster::InstalledRelease::name) | std::ranges::to<std::vector>();
  for (const incluster::DeploymentProblem& trouble : TRY(incluster::deployment_problems(client, names))) {
    if (trouble.kind == incluster::DeploymentProblem::Kind::Failing) health.problems.push_back(trouble.words);
  }
  TRY(add_lacking_pods(client, releases, now, health));
  return add_unplaced_pods(client, {now, is_at_work, config::provisions_nodes(site.cluster)}, health);
}

Result<planes::Health> examine_health(const Session& session, const Target& target, const catalog::Catalog& catalog) {
  const blueprint::Site site = target.site();
  const planes::Plane& plane = planes::plane_of(target.cluster);
  planes::Health health{.name = target.cluster.name, .id = site.id, .state = "Absent"};
  const engine::State state = TRY(plane.describe(session, target, health));
  if (health.state == "Absent") {
    health.problems.push_back(
        fmt::format("the cluster does not exist in the group {}; `azkctl apply` creates it", site.group.name()));
    return health;
  }
  for (const config::NodePool& wanted : target.cluster.node_pools) {
    if (!std::ranges::contains(health.pools, wanted.name, &planes::PoolHealth::name))
      health.problems.push_back(fmt::format("pool {} does not exist", wanted.name));
  }
  if (const auto running = plane.running(site, state)) {
    health.support_ends = rules::end_of_support(*running);
    health.retirements = rules::notices(*running, catalog, core::date_of(session.clock.now()));
  }
  if (health.state == "Stopped") health.notes.emplace_back("the cluster is stopped; `azkctl start` starts it");
  if (std::ranges::contains(config::words("Creating", "Stopping", "Stopped", "Starting"), health.state)) return health;
  const std::shared_ptr<ClusterApi> api = plane.open_api(session, site);
  TRY(add_nodes(*api, !config::is_private(target.cluster), health));
  if (health.nodes.empty()) return health;
  TRY(add_problems(TRY(api->client()), site, session.clock.now(), health));
  TRY(plane.examine(session, site, state, *api, health));
  return health;
}

}  // namespace azkctl::ops
