#include "incluster/kinds.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "catalog/removed_apis.h"
#include "incluster/addons.h"

namespace azkctl::incluster {
namespace {

// Those with a dot. No definition can have a group without one.
constexpr auto built_in_groups = config::words(
    "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
    "authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
    "flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "lifecycle.k8s.io", "networking.k8s.io", "node.k8s.io",
    "rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io");

// The ends of the groups that AKS's own add-ons and network plugins define.
constexpr auto aks_domains =
    config::words("azure.com", "microsoft.com", "k8s.io", "cilium.io", "coreos.com", "eraser.sh", "gatekeeper.sh",
                  "istio.io", "kaito.sh", "karpenter.sh", "keda.sh", "projectcalico.org", "retina.sh", "tigera.io");

constexpr auto kinds_with_pods = config::words("Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job");

// What a killed run started this recently may still be on its way.
constexpr auto time_to_start = std::chrono::minutes(2);

bool is_changed_by(const Job& job, const engine::Step& wanted) {
  const engine::Step* step = job.steps.find(wanted.key());
  return step != nullptr && step->is_change() && step->action != engine::Action::Refuse &&
         step->action != engine::Action::Delete;
}

bool changes_extension(const Job& job, const blueprint::Site& site) {
  return std::ranges::any_of(job.steps, [&](const engine::Step& step) {
    return step.is_change() && step.id.lies_within(site.id) && step.id.is_a(types::cluster_extension);
  });
}

// A custom object may have an operator install another, as Flux's HelmRelease does.
bool may_start_operator(const kube::Manifest& manifest) {
  return !is_built_in(manifest.name) || std::ranges::contains(kinds_with_pods, manifest.name.kind);
}

Result<bool> has_just_started(const Cluster& cluster, const LocalFiles& files, Objects& objects) {
  const core::Time since = cluster.session.clock.now() - time_to_start;
  for (const kube::Manifest& manifest : files.manifests) {
    if (may_start_operator(manifest) && TRY(objects.applied_at(manifest.name)) > since) return true;
  }
  for (const InstalledRelease& live :
       TRY(installed_releases(TRY(cluster.api->client()), owner_label_value(cluster.site)))) {
    const auto is_it = [&](const helm::Release& each) { return each.name == live.name && each.built_in.empty(); };
    if (live.changed > since && std::ranges::any_of(files.releases, is_it)) return true;
  }
  return false;
}

}  // namespace

bool is_built_in(const kube::ObjectName& name) {
  const std::string group = name.group();
  return !group.contains('.') || std::ranges::contains(built_in_groups, group);
}

bool serves(const kube::Manifest& manifest, const kube::ObjectName& name) {
  const Json& spec = core::at(*manifest.object, "/spec");
  const auto is_its = [&](const std::string& version) {
    return name.api_version == fmt::format("{}/{}", core::text_at(spec, "/group"), version);
  };
  if (manifest.name.kind == "APIService") return is_its(core::text_at(spec, "/version"));
  return manifest.name.kind == "CustomResourceDefinition" && core::text_at(spec, "/names/kind") == name.kind &&
         std::ranges::any_of(core::list_at(spec, "/versions"), [&](const Json& version) {
           return core::flag_at(version, "/served") && is_its(core::text_at(version, "/name"));
         });
}

Result<bool> may_gain_kinds(const Job& job, const Cluster& cluster, const LocalFiles& files, Objects& objects) {
  const blueprint::Site& site = cluster.site;
  const auto installs = [&](const helm::Release& release) {
    return release.enabled &&
           is_changed_by(job, in_cluster_step(site, "add-on", release.namespace_name, release.name, {}));
  };
  const auto starts = [&](const kube::Manifest& manifest) {
    return may_start_operator(manifest) && is_changed_by(job, object_step(site, manifest.name, {}));
  };
  if (site.cluster.control_plane.aks.flux || changes_extension(job, site) ||
      std::ranges::any_of(files.releases, installs) || std::ranges::any_of(files.manifests, starts))
    return true;
  return cluster.api_unreachable ? false : has_just_started(cluster, files, objects);
}

bool may_come_with_aks(const Job& job, const blueprint::Site& site, const kube::ObjectName& name) {
  const auto is_within = [group = name.group()](std::string_view domain) { return group.ends_with(domain); };
  return is_changed_by(job, whole_cluster(site)) && std::ranges::any_of(aks_domains, is_within);
}

std::string missing_kind(const kube::Manifest& manifest) {
  const kube::ObjectName& name = manifest.name;
  const std::string lack =
      fmt::format("{}: the cluster has no kind {} in {}", manifest.place, name.kind, name.api_version);
  if (!is_built_in(name)) {
    return lack +
           ", and nothing in this run installs that kind; add its CustomResourceDefinition to the manifests or its "
           "chart to addons, or correct the manifest's apiVersion and kind";
  }
  const catalog::RemovedApi* api =
      catalog::removed_api(name.api_version, name.kind, catalog::removed_apis().back().removed_in);
  return lack + (api != nullptr ? fmt::format(", which was last served by Kubernetes 1.{}; {}",
                                              api->removed_in.minor - 1, api->remedy())
                                : "; correct its apiVersion and kind, which `kubectl api-resources` lists");
}

}  // namespace azkctl::incluster
