#include "planes/hosted/datastore_care.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "incluster/addons.h"
#include "planes/hosted/datastores.h"

namespace azkctl::planes {
namespace {

struct MissingSafeguards {
  std::string budgets_path;
  Json budget;                       // Null if there is one.
  std::vector<std::string> volumes;  // The paths of those that would go with their claims.

  bool empty() const { return budget.is_null() && volumes.empty(); }
};

Result<bool> is_installed_by_azkctl(const kube::Client& client, const Json& set) {
  const std::string release = core::text_at(set, "/metadata/annotations/meta.helm.sh~1release-name");
  const std::string ours = fmt::format("name={},{}", release, marks::owner_label);
  return !TRY(incluster::list_release_secrets(client, core::text_at(set, "/metadata/namespace"), ours)).empty();
}

// Kubernetes evicts no pod that two budgets select. A budget with matchExpressions is assumed to select the set's pods.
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

Result<MissingSafeguards> missing_safeguards(const Hosting& hosting) {
  const kube::Client client = TRY(hosting.api->client());
  const Json set =
      TRY(datastore_members(client, hosting.home.kind, hosting.cluster->site.cluster.control_plane.hosted->data_store));
  const std::string space = "namespaces/" + http::escape(core::text_at(set, "/metadata/namespace"));
  if (set.is_null() || !TRY(is_installed_by_azkctl(client, set))) return MissingSafeguards();

  MissingSafeguards missing{.budgets_path = fmt::format("/apis/policy/v1/{}/poddisruptionbudgets", space)};
  if (std::ranges::none_of(TRY(client.list(missing.budgets_path)), std::bind_back(may_select, set)))
    missing.budget = budget_for(set);
  for (const Json& claim : core::list_at(set, "/spec/volumeClaimTemplates")) {
    for (std::int64_t member = 0; member < core::integer_at(set, "/spec/replicas"); ++member) {
      const Json live = TRY(client.find(fmt::format("/api/v1/{}/persistentvolumeclaims/{}-{}-{}", space,
                                                    core::text_at(claim, "/metadata/name"),
                                                    core::text_at(set, "/metadata/name"), member)));
      const std::string volume = core::text_at(live, "/spec/volumeName");
      const std::string path = "/api/v1/persistentvolumes/" + http::escape(volume);
      if (!volume.empty() && core::at(TRY(client.find(path)), "/spec/persistentVolumeReclaimPolicy") == "Delete")
        missing.volumes.push_back(path);
    }
  }
  return missing;
}

Result<> add_safeguards(const Hosting& hosting) {
  const kube::Client client = TRY(hosting.api->client());
  const MissingSafeguards missing = TRY(missing_safeguards(hosting));
  Json retained{{"spec", {{"persistentVolumeReclaimPolicy", "Retain"}}}};
  core::put(retained, marks::datastore_volume_pointer, "v1");
  for (const std::string& path : missing.volumes) TRY(client.merge_patch(path, retained));
  return missing.budget.is_null() ? Result<>() : client.create_once(missing.budgets_path, missing.budget);
}

}  // namespace

Result<> add_datastore_care(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepId& plane) {
  const blueprint::Site management = hosting->home.management.site();
  const std::string& name = hosting->cluster->site.cluster.control_plane.hosted->data_store;
  const StepId id(management.id, "datastores", core::lower(fmt::format("{}-{}", hosting->home.kind, name)));
  if (job.steps.find(id) != nullptr) return {};
  PlannedAction planned{engine::Action::Confirm};
  if (!hosting->api_unreachable) {
    const Result<MissingSafeguards> missing = missing_safeguards(*hosting);
    // Someone who may only run a tenant has no right to read the datastore, and leaves it to others.
    if (!missing) return kube::is_denied(missing.error()) ? Result<>() : std::unexpected(missing.error());
    if (!missing->empty())
      planned = {engine::Action::Update, "it gets a disruption budget, and its disks are retained"};
  }
  job.steps.add(task_step(management, id, Phase::Workloads,
                          fmt::format("datastore {} in {}", name, management.cluster.name), planned),
                {plane}, [hosting](const Work& work) { return work.retry([&] { return add_safeguards(*hosting); }); });
  return {};
}

}  // namespace azkctl::planes
