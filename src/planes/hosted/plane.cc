#include "planes/hosted/plane.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/certificate.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/security_groups.h"
#include "blueprint/machines/tenant.h"
#include "config/defaults.h"
#include "planes/hosted/api.h"
#include "planes/hosted/ranges.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

// Services that the tenant's pods have used so far may be among what is closed.
void note_isolation(Job& job, const blueprint::Site& site) {
  const ResourceId id = blueprint::security_group_of(site, blueprint::MachineRole::Worker);
  const Json& firewall = body_in(job.state, id);
  const auto is_outbound = [](const Json& rule) { return core::text_at(rule, "/name") == "azkctl-not-to-neighbors"; };
  if (firewall.is_null() || site.cluster.control_plane.hosted->closed_ranges.empty() ||
      std::ranges::any_of(core::list_at(firewall, "/properties/securityRules"), is_outbound))
    return;
  job.notes.add(
      fmt::format("from now on {} and the rest of the VNet {} do not reach each other; list the ranges that must stay "
                  "reachable under spec.controlPlane.hosted.neighbors",
                  site.cluster.name, site.vnet.name()));
}

}  // namespace

StepId tenant_plane_id(const blueprint::Site& site) { return {site.id, "bootstrap", "tenant-control-plane"}; }

Footprint HostedPlane::footprint(const blueprint::Site& site) const {
  Footprint footprint = MachinePlane::footprint(site);
  footprint.management = blueprint::management_id(site);
  return footprint;
}

std::shared_ptr<MachineApi> HostedPlane::open_machine_api(const Session& session, const blueprint::Site& site) const {
  return std::make_shared<TenantApi>(session, site);
}

StepId HostedPlane::upgrade_step(const blueprint::Site& site) const { return tenant_plane_id(site); }

bool HostedPlane::changes_access(const Job& job, const blueprint::Site& site) const {
  const engine::Step* plane = job.steps.find(tenant_plane_id(site));
  return plane != nullptr && plane->is_change();
}

void HostedPlane::add_refusals(Job& job, const blueprint::Site& site, const engine::State& contents,
                               const ApplyOptions& options) const {
  std::string objection = RestoreMark::on(body_in(job.state, site.identity)).objection_to_apply();
  if (objection.empty()) objection = version_refusal(job.state, site);
  if (!objection.empty()) engine::refuse(job.steps.at(site.identity), std::move(objection));
  MachinePlane::add_refusals(job, site, contents, options);
}

Result<> HostedPlane::plan_nodes(Job& job, const Session& session, Target& live, const incluster::LocalFiles& files,
                                 const blueprint::Inputs& inputs, const ApplyOptions& options) const {
  TRY(keep_tenant_ranges(job, session, live));
  note_isolation(job, live.site());
  return MachinePlane::plan_nodes(job, session, live, files, inputs, options);
}

Result<> HostedPlane::add_last_steps(Job& job, const SharedCluster& cluster, const StepIds& after) const {
  add_end_of_restore(job, cluster, after);
  return {};
}

Result<> HostedPlane::describe_endpoint(const Session& session, const blueprint::Site& site, Health& health) const {
  Result<> described = TenantApi(session, site).describe(health);
  if (described || described.error().code == core::codes::interrupted) return described;
  (is_out_of_reach(described.error()) ? health.notes : health.problems).push_back(described.error().message);
  return {};
}

// Its operator renews them, shortly before their end.
void HostedPlane::add_certificates(const kube::Client& /*client*/, const kube::Access& access, core::Time /*now*/,
                                   Health& health) const {
  if (const Result<core::Time> end = pki::expiry(access.connection.client_certificate_pem))
    health.expiries.push_back({"the administrator's certificate", *end});
}

void HostedPlane::complete_outputs(const Session& /*session*/, const blueprint::Site& site, Outputs& outputs) const {
  outputs.values = Json{{"notes", {"a tenant's endpoint is kept in its management cluster: see `azkctl status`"}}};
  outputs.kubelet_identity = site.identity;
}

}  // namespace azkctl::planes
