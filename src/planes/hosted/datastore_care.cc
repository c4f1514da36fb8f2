#include "planes/hosted/datastore_care.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "planes/hosted/datastores.h"

namespace azkctl::planes {
namespace {

struct Lacks {
  std::string budgets_path;
  Json budget;                       // Null if there is one.
  std::vector<std::string> volumes;  // The paths of those that would go with their claims.

  bool empty() const { return budget.is_null() && volumes.empty(); }
};

Result<bool> is_installed_by_azkctl(const kube::Client& client, const Json& set, const std::string& space) {
  const std::string release = core::text_at(set, "/metadata/annotations/meta.helm.sh~1release-name");
  const std::string ours = fmt::format("owner=helm,name={},{}", release, marks::owner_label);
  return !TRY(client.list(fmt::format("/api/v1/{}/secrets?labelSelector={}", space, http::escape(ours)))).empty();
}

// No pod can be evicted that two budgets select. One with expressions is taken to select them.
bool may_select(const Json& budget, const Json& set) {
  return std::ranges::all_of(core::at(budget, "/spec/selector/matchLabels").items(), [&](const auto& label) {
    return core::at(set, core::child_pointer("/spec/template/metadata/labels", label.key())) == label.value();
  });
}

Json budget_for(const Json& set) {
  const Json& name = core::at(set, "/metadata/name");
  const Json owner{
      {"apiVersion", "apps/v1"}, {"kind", "StatefulSet"}, {"name", name}, {"uid", core::at(set, "/metadata/uid")}};
  return {{"apiVersion", "policy/v1"},
          {"kind", "PodDisruptionBudget"},
          {"metadata", {{"name", name}, {"ownerReferences", Json::array({owner})}}},
          {"spec",
           {{"selector", core::at(set, "/spec/selector")},
            {"maxUnavailable", 1},
            {"unhealthyPodEvictionPolicy", "AlwaysAllow"}}}};
}

Result<Lacks> lacks_of(const Hosting& hosting) {
  const kube::Client client = TRY(hosting.api->client());
  const Json set =
      TRY(datastore_members(client, hosting.home.kind, hosting.cluster->site.cluster.control_plane.hosted->data_store));
  const std::string space = "namespaces/" + http::escape(core::text_at(set, "/metadata/namespace"));
  if (set.is_null() || !TRY(is_installed_by_azkctl(client, set, space))) return Lacks();

  Lacks lacks{.budgets_path = fmt::format("/apis/policy/v1/{}/poddisruptionbudgets", space)};
  if (std::ranges::none_of(TRY(client.list(lacks.budgets_path)), std::bind_back(may_select, set)))
    lacks.budget = budget_for(set);
  for (const Json& claim : core::list_at(set, "/spec/volumeClaimTemplates")) {
    for (std::int64_t member = 0; member < core::integer_at(set, "/spec/replicas"); ++member) {
      const Json live = TRY(client.find(fmt::format("/api/v1/{}/persistentvolumeclaims/{}-{}-{}", space,
                                                    core::text_at(claim, "/metadata/name"),
                                                    core::text_at(set, "/metadata/name"), member)));
      const std::string volume = core::text_at(live, "/spec/volumeName");
      const std::string path = "/api/v1/persistentvolumes/" + http::escape(volume);
      if (!volume.empty() && core::at(TRY(client.find(path)), "/spec/persistentVolumeReclaimPolicy") == "Delete")
        lacks.volumes.push_back(path);
    }
  }
  return lacks;
}

Result<> supply_lacks(const Hosting& hosting) {
  const kube::Client client = TRY(hosting.api->client());
  const Lacks lacks = TRY(lacks_of(hosting));
  Json retained{{"spec", {{"persistentVolumeReclaimPolicy", "Retain"}}}};
  core::put(retained, marks::datastore_volume_pointer, "v1");
  for (const std::string& path : lacks.volumes) TRY(client.merge_patch(path, retained));
  return lacks.budget.is_null() ? Result<>() : client.create_once(lacks.budgets_path, lacks.budget);
}

}  // namespace

Result<> add_datastore_care(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepId& plane) {
  const blueprint::Site management = hosting->home.management.site();
  const std::string& name = hosting->cluster->site.cluster.control_plane.hosted->data_store;
  const StepId id(management.id, "datastores", core::lower(fmt::format("{}-{}", hosting->home.kind, name)));
  if (job.steps.find(id) != nullptr) return {};
  PlannedAction planned{engine::Action::Confirm};
  if (!hosting->api_unreachable) {
    const Result<Lacks> lacks = lacks_of(*hosting);
    // Who may only run a tenant leaves the datastore to others.
    if (!lacks) return kube::is_denied(lacks.error()) ? Result<>() : std::unexpected(lacks.error());
    if (!lacks->empty()) planned = {engine::Action::Update, "it gets a disruption budget, and its disks are retained"};
  }
  job.steps.add(task_step(management, id, Phase::Workloads,
                          fmt::format("datastore {} in {}", name, management.cluster.name), planned),
                {plane}, [hosting](const Work& work) { return work.persist([&] { return supply_lacks(*hosting); }); });
  return {};
}

}  // namespace azkctl::planes
