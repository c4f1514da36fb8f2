// What a plan can tell beforehand of the pods that it will move.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/yaml/convert.h"
#include "blueprint/temporary_pool.h"
#include "clients/kube/lease.h"
#include "fit/placement/fit.h"
#include "pools/departures.h"

namespace azkctl::pools {
namespace {

struct Listing {
  std::string_view api_version;
  std::string_view kind;
  std::string_view plural;
};

// What bears on where the running pods land.
constexpr auto listings = std::to_array<Listing>({
    {"apps/v1", "Deployment", "deployments"},
    {"apps/v1", "StatefulSet", "statefulsets"},
    {"apps/v1", "DaemonSet", "daemonsets"},
    {"v1", "LimitRange", "limitranges"},
    {"v1", "PersistentVolumeClaim", "persistentvolumeclaims"},
    {"v1", "PersistentVolume", "persistentvolumes"},
    {"storage.k8s.io/v1", "StorageClass", "storageclasses"},
    {"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses"},
    {"node.k8s.io/v1", "RuntimeClass", "runtimeclasses"},
});

std::string described(const Json& object) {
  return fmt::format("{} {}/{}", core::text_at(object, "/kind"), core::text_at(object, "/metadata/namespace"),
                     core::text_at(object, "/metadata/name"));
}

// Without the system's, which `fit` knows by itself.
Result<std::vector<Json>> live_objects(const kube::Client& client) {
  std::vector<Json> objects;
  for (const auto& [version, kind, plural] : listings) {
    for (Json& object : TRY(client.list(fmt::format("/{}/{}/{}", version == "v1" ? "api" : "apis", version, plural)))) {
      if (std::ranges::contains(config::words("kube-system", "calico-system", "tigera-operator"),
                                core::text_at(object, "/metadata/namespace")))
        continue;
      object.update({{"apiVersion", version}, {"kind", kind}});
      objects.push_back(std::move(object));
    }
  }
  return objects;
}

Result<> warn_of_budgets(const kube::Client& client, std::vector<std::string>& warnings) {
  for (Json& budget : TRY(client.list("/apis/policy/v1/poddisruptionbudgets"))) {
    const auto status = [&](const char* key) { return core::integer_at(budget, fmt::format("/status/{}", key)); };
    if (status("expectedPods") == 0 || status("disruptionsAllowed") > 0) continue;
    budget["kind"] = "PodDisruptionBudget";
    warnings.push_back(fmt::format("{} allows no eviction now, and will stop the drain of a node with one of its pods",
                                   described(budget)));
  }
  return {};
}

bool selects_pool(const Json& pod_spec, const std::string& pool) {
  const auto is_pool_label = [](const std::string& key) {
    return key == "agentpool" || key == "kubernetes.azure.com/agentpool" || key == marks::pool_label;
  };
  for (const auto& [key, value] : core::at(pod_spec, "/nodeSelector").items()) {
    if (is_pool_label(key) && value == pool) return true;
  }
  const auto names_it = [&](const Json& rule) {
    return is_pool_label(core::text_at(rule, "/key")) && core::text_at(rule, "/operator") == "In" &&
           std::ranges::contains(core::list_at(rule, "/values"), Json(pool));
  };
  return std::ranges::any_of(
      core::list_at(pod_spec,
                    "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"),
      [&](const Json& term) { return std::ranges::any_of(core::list_at(term, "/matchExpressions"), names_it); });
}

void warn_of_selectors(const std::vector<Json>& objects, const std::string& pool, std::vector<std::string>& warnings) {
  for (const Json& object : objects) {
    if (!selects_pool(core::at(object, "/spec/template/spec"), pool)) continue;
    warnings.push_back(
        fmt::format("{} selects pool {} by name, so it cannot run on {} meanwhile; select a label of "
                    "the pool's own instead",
                    described(object), pool, blueprint::temporary_pool_name(pool)));
  }
}

void warn_of_misfits(const config::Cluster& cluster, const catalog::Catalog& catalog, const std::vector<Json>& objects,
                     std::vector<std::string>& warnings) {
  std::vector<workload::Document> documents;
  documents.reserve(objects.size());
  for (const Json& object : objects) documents.push_back({described(object), yaml::from_json(object)});
  const auto fit = placement::fit({.cluster = cluster, .catalog = catalog, .documents = documents});
  if (!fit) {
    warnings.push_back("whether the workloads fit the result is not checked: " + fit.error().front().message);
    return;
  }
  for (const placement::WorkloadFit& each : fit->workloads) {
    if (each.pending == 0 || each.workload.system) continue;
    warnings.push_back(fmt::format("{} will not fit the result: {} would stay Pending ({})", each.workload,
                                   core::counted(each.pending, "pod"), core::join(each.reasons, "; ")));
  }
}

Result<> look_ahead(Job& job, const kube::Client& client, const blueprint::Site& site,
                    const catalog::Catalog& catalog) {
  job.lease_revisions[site.id] = TRY(kube::read_lease(client)).revision;
  std::vector<std::string>& warnings = job.warnings;
  if (job.draining.manner == Drain::Evict) TRY(warn_of_budgets(client, warnings));
  const std::vector<Json> objects = TRY(live_objects(client));
  for (const Disruption& each : job.disruptions[site.id]) {
    if (each.by_temporary_pool) warn_of_selectors(objects, each.pool, warnings);
  }
  warn_of_misfits(site.cluster, catalog, objects, warnings);
  return {};
}

}  // namespace

Result<> add_drain_warnings(Job& job, const blueprint::Site& site, ClusterApi& api, const catalog::Catalog& catalog) {
  const auto moves_pods = [&](const engine::Step& step) { return step.resource.owner == site.owner && step.nodes > 0; };
  if (std::ranges::none_of(job.steps, moves_pods)) return {};
  const Result<> seen =
      api.client().and_then([&](const kube::Client& client) { return look_ahead(job, client, site, catalog); });
  if (seen || seen.error().code == core::codes::interrupted) return seen;
  job.warnings.push_back("what this does to the pods is not checked: " + seen.error().message);
  return {};
}

}  // namespace azkctl::pools
