#include "lifecycle/cluster_problems.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "kube/lease.h"
#include "lifecycle/addons.h"

namespace azkctl::lifecycle {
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

Result<> add_lacking_pods(const kube::Client& client, const std::vector<InstalledRelease>& releases, core::Time now,
                          Health& health) {
  for (const std::string_view kind : {"Deployment", "DaemonSet", "StatefulSet"}) {
    for (const Json& controller : TRY(client.list(fmt::format("/apis/apps/v1/{}s", core::lower(kind))))) {
      const std::string space = core::text_at(controller, "/metadata/namespace");
      const std::string release = core::text_at(controller, "/metadata/annotations/meta.helm.sh~1release-name");
      const bool is_daemon = kind == "DaemonSet";
      const std::int64_t wanted =
          core::integer_at(controller, is_daemon ? "/status/desiredNumberScheduled" : "/spec/replicas");
      const std::int64_t ready =
          core::integer_at(controller, is_daemon ? "/status/numberReady" : "/status/readyReplicas");
      const bool is_ours = std::ranges::contains(releases, release, &InstalledRelease::name);
      if (ready >= wanted || !(is_ours || space == "kube-system" || space == "calico-system")) continue;
      // The rest carry on, as while a node joins.
      (ready == 0 && (is_ours || !is_new(controller, now)) ? health.problems : health.notes)
          .push_back(fmt::format("{}{} {}/{} has {} of {} ready{}", is_ours ? fmt::format("add-on {}: ", release) : "",
                                 kind, space, core::text_at(controller, "/metadata/name"), ready,
                                 core::counted(wanted, "pod"), TRY(why_pods_lack(client, controller))));
    }
  }
  return {};
}

}  // namespace

Result<> add_problems(const kube::Client& client, const blueprint::Site& site, core::Time now, Health& health) {
  const kube::Lease lease = TRY(kube::read_lease(client));
  const bool is_at_work = !lease.holder.empty() && now - lease.renewed < 2 * lease.duration;
  if (is_at_work)
    health.notes.push_back(
        fmt::format("{} has been changing the cluster since {}", lease.holder, core::timestamp(lease.acquired)));
  for (const kube::Node& node : health.nodes) {
    if (node.cordoned_by_us && !is_at_work)
      health.problems.push_back(
          fmt::format("node {} is cordoned by a run that was cut short; `azkctl apply` goes on", node.name));
  }
  const std::vector<InstalledRelease> releases = TRY(installed_releases(client, owner_label_value(site)));
  for (const InstalledRelease& release : releases) {
    if (release.status != "deployed" && !is_at_work)
      health.problems.push_back(
          fmt::format("add-on {} was left as {}; `azkctl apply` applies it again", release.name, release.status));
  }
  return add_lacking_pods(client, releases, now, health);
}

}  // namespace azkctl::lifecycle
