// An AKS cluster as the management cluster of tenants.

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/tenant_objects.h"
#include "clients/arm/api.h"
#include "config/tenants.h"
#include "engine/ownership.h"
#include "incluster/steps.h"
#include "planes/aks/plane.h"

namespace azkctl::planes {

// Azure knows azkctl's tenants even if Kubernetes does not answer, and Kubernetes knows everyone's. Either may be
// closed to the caller.
Result<std::set<std::string>> staying_tenants(Job& job, const Session& session, const blueprint::Site& management,
                                              std::span<const Target> going) {
  std::set<std::string> known;  // As owner labels.
  for (const Target& target : going) {
    // A namesake in another subscription has the same label.
    if (target.site().subscription == management.subscription)
      known.insert(incluster::owner_label_value(target.site()));
  }
  std::set<std::string> names;
  const auto identities = session.arm.list(arm::list_path(management.subscription, types::identity));
  if (!identities && identities.error().code != "AuthorizationFailed") return std::unexpected(identities.error());
  for (const core::Document& identity : identities.value_or(std::vector<core::Document>())) {
    if (core::text_at(*identity, marks::management_tag) != management.owner) continue;
    const std::string owner =
        engine::owner_of(*identity, engine::Mark::TopTags, ResourceId(core::text_at(*identity, "/id"))).identity;
    const auto parts = core::split(owner, '/');
    const config::Cluster tenant{.name = std::string(parts.back()), .resource_group = std::string(parts.front())};
    if (known.insert(incluster::owner_label_value({tenant, management.subscription.name()})).second)
      names.insert(fmt::format("{} (group {})", tenant.name, tenant.resource_group));
  }

  const Result<kube::Client> client = api_of(job, session, management)->probed_client();
  if (session.stop.stop_requested()) return core::interrupted();
  if (!client) return names;
  for (const config::Operator kind : {config::Operator::Steward, config::Operator::Kamaji}) {
    const Result<Json> planes = client->list(blueprint::operator_root(kind) + "/tenantcontrolplanes");
    if (!planes && planes.error().code != "NotFound" && planes.error().status != 403)
      return std::unexpected(planes.error());
    for (const Json& plane : planes.value_or(Json())) {
      if (!known.contains(incluster::owner_label_of(plane)))
        names.insert(fmt::format("{} (namespace {})", core::text_at(plane, "/metadata/name"),
                                 core::text_at(plane, "/metadata/namespace")));
    }
  }
  return names;
}

// A new one without a network gets a VNet, in which its tenants find room.
Result<> AksPlane::settle_network(const Session& /*session*/, std::span<Target> settled,
                                  std::span<const Target> targets, const engine::State& state) const {
  config::Cluster& cluster = settled.back().cluster;
  const bool has_tenants =
      std::ranges::any_of(targets, [&](const Target& each) { return config::hosts(cluster, each.cluster); });
  if (has_tenants && !config::vnet(cluster) && !state.contains(settled.back().site().id))
    cluster.network.vnet = config::hosting_vnet(cluster);
  return {};
}

Result<> AksPlane::plan_unlinking(Job& job, const Session& session, const Target& target,
                                  const Destruction& found) const {
  const blueprint::Site site = target.site();
  engine::Step* step = job.steps.find(site.id);
  if (step == nullptr || step->action != engine::Action::Delete ||
      engine::status_of(body_in(job.state, site.id)) == engine::Status::Deleting)
    return {};
  if (const std::set<std::string> tenants = TRY(staying_tenants(job, session, site, found.targets)); !tenants.empty()) {
    engine::refuse(*step, fmt::format("it runs the control plane of {}; destroy {} first", fmt::join(tenants, ", "),
                                      tenants.size() == 1 ? "that tenant" : "those tenants"));
  }
  return {};
}

}  // namespace azkctl::planes
