#include "lifecycle/in_cluster.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/creation_settings.h"
#include "config/defaults.h"
#include "core/marks.h"
#include "lifecycle/entra.h"
#include "lifecycle/power.h"
#include "lifecycle/readiness.h"
#include "pki/short_hash.h"

namespace azkctl::lifecycle {

// A label's value has room for 63 characters, and none for a slash.
std::string owner_label_value(const blueprint::Site& site) { return "v1-" + pki::short_hash(site.owner, 8); }

Result<std::optional<PlannedAction>> action_if_api_unreachable(Job& job, const Session& session,
                                                               const blueprint::Site& site) {
  const bool on_aks = site.cluster.plane == config::Plane::Aks;
  const Json& cluster = on_aks ? body_in(job.state, site.id) : blueprint::creation_record(site, job.state);
  if (on_aks ? cluster.is_null() : core::text_at(cluster, marks::authority_tag).empty())
    return PlannedAction{engine::Action::Create, "the cluster is new"};
  if (core::text_at(cluster, "/properties/provisioningState") == "Creating")
    return PlannedAction{engine::Action::Unknown, "the cluster is still being created"};
  if (on_aks && is_stopped(cluster)) return PlannedAction{engine::Action::Unknown, "the cluster is stopped"};
  const Result<std::string> answer = job.api(session, site)->client().and_then([&](const kube::Client& client) {
    if (uses_entra(cluster)) return why_not_admitted(client);
    return client.get("/version").transform([](const Json&) { return std::string(); });
  });
  if (answer && answer->empty()) return std::nullopt;
  if (answer) return PlannedAction{engine::Action::Unknown, *answer};
  if (answer.error().code == core::codes::interrupted) return std::unexpected(answer.error());
  return PlannedAction{engine::Action::Unknown, answer.error().message};
}

engine::Step in_cluster_step(const blueprint::Site& site, const std::string& kind, const std::string& space,
                             const std::string& name, PlannedAction planned) {
  const ResourceId id = site.id.child("kubernetes", kind).child(space.empty() ? "-" : space, name);
  const std::string label =
      fmt::format("{} {}{}{}", kind.substr(0, kind.find('.')), space, space.empty() ? "" : "/", name);
  return {.action = planned.action,
          .resource = {.id = id,
                       .label = core::printable(label),
                       .owner = site.owner,
                       .after = {readiness_id(site)},
                       .exclusion = readiness_id(site).text()},
          .id = id,
          .reason = std::move(planned.reason),
          .fields = std::move(planned.fields),
          .effects = std::move(planned.losses)};
}

engine::Step object_step(const blueprint::Site& site, const kube::ObjectName& name, PlannedAction planned) {
  const std::string kind = name.group().empty() ? name.kind : fmt::format("{}.{}", name.kind, name.group());
  return in_cluster_step(site, kind, name.space, name.name, std::move(planned));
}

std::vector<ResourceId> in_cluster_steps(const Job& job, const blueprint::Site& site) {
  const std::string exclusion = readiness_id(site).text();
  std::vector<ResourceId> ids;
  for (const engine::Step& step : job.plan.steps) {
    if (step.resource.exclusion == exclusion && step.action != engine::Action::Delete) ids.push_back(step.id);
  }
  return ids;
}

}  // namespace azkctl::lifecycle
