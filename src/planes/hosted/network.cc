// Finding a tenant's place in its management cluster's VNet.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/tenant.h"
#include "clients/arm/api.h"
#include "config/tenants.h"
#include "planes/hosted/plane.h"
#include "rules/live/replies.h"
#include "rules/neighbours.h"

namespace azkctl::planes {
namespace {

using config::tenant_subnet_prefix;

// AKS keeps the VNet that it manages in its node group.
Result<ResourceId> vnet_of_management(const Session& session, const ResourceId& id, const Json& body) {
  const ResourceId subnet(core::text_at(body, "/properties/agentPoolProfiles/0/vnetSubnetID"));
  if (!subnet.empty()) return subnet.parent();
  const ResourceId group = id.subscription().child(types::group, core::text_at(body, "/properties/nodeResourceGroup"));
  const std::vector<core::Document> found = TRY(session.arm.list(arm::list_path(group, types::vnet)));
  if (found.size() == 1) return group.provided(types::vnet, core::text_at(*found[0], "/name"));
  return fail(fmt::format("cannot tell which VNet the management cluster {} is in", id.name()),
              "wait until the management cluster has been created; its node resource group must hold one VNet, and you "
              "must be able to read that VNet");
}

Result<rules::LiveVnet> read_vnet(const Session& session, const ResourceId& id) {
  return rules::live_vnet_from(*TRY(session.arm.get(arm::path_of(id))), {});
}

// `management` is null unless it is in this run, which may be about to make its VNet.
std::vector<core::Cidr> address_space(const rules::LiveVnet& live, const config::Cluster* management) {
  std::vector<core::Cidr> spaces = live.ranges;
  if (const auto made = management != nullptr ? config::vnet(*management) : std::nullopt; made && made->cidr)
    spaces.push_back(*made->cidr);
  return spaces;
}

// The one that it has, or else the first range that neither Azure nor the file has taken.
Result<core::Cidr> subnet_range(const blueprint::Site& site, const rules::LiveVnet& live,
                                const config::Cluster* management, std::span<const Target> others) {
  const auto own = live.subnets.find(config::subnets(site.cluster)[0].name);
  if (own != live.subnets.end() && !own->second.ranges.empty()) return own->second.ranges[0];

  std::vector<core::Cidr> taken{*config::pod_cidr(site.cluster), config::service_cidr(site.cluster)};
  for (const auto& [name, subnet] : live.subnets) taken.append_range(subnet.ranges);
  for (const Target& other : others) {
    for (const rules::KnownSubnet& subnet : rules::new_subnets(other.cluster)) taken.push_back(subnet.cidr);
  }
  for (const core::Cidr space : address_space(live, management)) {
    if (const auto range = rules::KnownVnet().free_range(space, tenant_subnet_prefix, taken)) return *range;
  }
  return fail(fmt::format("the VNet {} has no free /{} for the workers of {}", site.vnet.name(), tenant_subnet_prefix,
                          site.cluster.name),
              "give the tenant a smaller subnet under network.subnets");
}

std::unexpected<Error> without_management(const blueprint::Site& site, const ResourceId& id, bool exists) {
  const core::Diagnostic place = site.cluster.source.diagnose({}, "spec.controlPlane.hosted.managementCluster", {});
  return fail(fmt::format("{}:{}:{}: the management cluster {} of {} is not an AKS cluster in the group {}", place.file,
                          place.position.line, place.position.column, id.name(), site.cluster.name, id.group().name()),
              exists ? "if the management cluster is gone, create it again and run `azkctl restore`, or remove the "
                       "workers with `azkctl destroy`"
                     : "apply the management cluster first or together with the tenant, or name its group as "
                       "managementResourceGroup");
}

}  // namespace

// A tenant gets its VNet, a subnet if it lists none, and the ranges that are closed to it.
Result<> HostedPlane::settle_network(const Session& session, std::span<Target> settled, std::span<const Target> targets,
                                     const engine::State& state) const {
  Target& tenant = settled.back();
  const ResourceId id = blueprint::management_id(tenant.site());
  const auto listed = std::ranges::find(settled, id, [](const Target& each) { return each.site().id; });
  const config::Cluster* management = listed != settled.end() ? &listed->cluster : nullptr;
  if (management == nullptr && !state.contains(id))
    return without_management(tenant.site(), id, !blueprint::creation_record(tenant.site(), state).is_null());

  const ResourceId home =
      state.contains(id) ? TRY(vnet_of_management(session, id, body_in(state, id))) : listed->site().vnet;
  if (!tenant.cluster.network.vnet) blueprint::use_vnet(tenant.cluster, home);
  rules::LiveVnet live = TRY(read_vnet(session, tenant.site().vnet));
  if (tenant.cluster.network.subnets.empty()) {
    std::vector<Target> others(settled.begin(), settled.end());
    others.append_range(targets.subspan(settled.size()));
    config::Subnet subnet = config::subnets(tenant.cluster)[0];
    subnet.cidr = TRY(subnet_range(tenant.site(), live, management, others));
    tenant.cluster.network.subnets = {subnet};
  }

  std::vector<core::Cidr> shared = address_space(live, management);
  if (home != tenant.site().vnet) shared.append_range(TRY(read_vnet(session, home)).ranges);
  std::vector<core::Cidr> existing;
  for (const config::Subnet& subnet : tenant.cluster.network.subnets)
    existing.append_range(live.subnets[subnet.name].ranges);
  blueprint::close_ranges(tenant.cluster, shared, std::move(existing));
  return {};
}

}  // namespace azkctl::planes
