// The hub-and-spoke keys of the file, from the ARM bodies that hold them.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/spoke.h"
#include "convert/import/aks_file.h"
#include "engine/receipt.h"

namespace azkctl::convert {

void describe_spoke(Draft& draft, Json& cluster) {
  if (const Json zone = take(cluster, "/properties/apiServerAccessProfile/privateDNSZone"); !zone.is_null())
    draft.set("/network/privateDnsZone", core::lower(core::text_at(zone, "")) == "none" ? Json("None") : zone);
  for (const char* list : {"outboundIPs/publicIPs", "outboundIPPrefixes/publicIPPrefixes"}) {
    const Json links = take(cluster, fmt::format("/properties/networkProfile/loadBalancerProfile/{}", list));
    if (is_gap(links)) return draft.set("/network/outbound/addresses", links);
    for (const Json& link : links) draft.set(draft.next_item("/network/outbound/addresses"), core::at(link, "/id"));
  }
}

void describe_subnet(Draft& draft, const std::string& place, Json& body, std::string_view pointer) {
  const Json& written = core::at(body, pointer);
  const std::string name = is_gap(written) ? written.get<std::string>() : ResourceId(core::text_at(written, "")).name();
  const Json& subnets = draft.at("/network/subnets");
  const auto subnet = std::ranges::find_if(subnets, [&](const Json& each) {
    return !name.empty() && core::equals_ignoring_case(core::text_at(each, "/name"), name);
  });
  if (subnet == subnets.end()) return;
  take(body, pointer);
  draft.set(place, (*subnet)["name"]);
}

void describe_peering(Draft& draft, const Json& name, const Json& properties, bool both_sides) {
  Json peering{{"name", name}, {"vnet", core::at(properties, "/remoteVirtualNetwork/id")}};
  if (!both_sides) peering["bothSides"] = false;
  const Json& forwards = core::at(properties, "/allowForwardedTraffic");
  if (forwards != true) peering["allowForwardedTraffic"] = forwards.is_null() ? Json(false) : forwards;
  if (const Json& uses = core::at(properties, "/useRemoteGateways"); !uses.is_null() && uses != false)
    peering["useRemoteGateways"] = uses;
  draft.set(draft.next_item("/network/peerings"), peering);
}

void describe_own_network(Draft& draft, const ResourceId& vnet, const engine::State& state,
                          const engine::Claims& claims) {
  const Json& servers = core::list_at(engine::body_in(state, vnet), "/properties/dhcpOptions/dnsServers");
  if (!servers.empty() && draft.at("/network/vnet/existing") != true) draft.set("/network/vnet/dnsServers", servers);
  for (std::size_t i = 0; i < draft.at("/network/subnets").size(); ++i) {
    const std::string base = fmt::format("/network/subnets/{}", i);
    const ResourceId id = vnet.child("subnets", core::text_at(draft.at(base), "/name"));
    // Only what the file attached, and not what kubenet or a policy did.
    for (const auto& [pointer, key] :
         {std::pair{"/properties/routeTable", "/routeTable"}, {"/properties/networkSecurityGroup", "/securityGroup"}}) {
      const std::string attached = core::text_at(core::at(engine::body_in(state, id), pointer), "/id");
      if (!attached.empty() && claims.contains(id) &&
          claims.at(id).receipt.contains(engine::receipt_for(engine::Field{.pointer = pointer})))
        draft.set(base + key, attached);
    }
  }
  for (const auto& [id, claim] : claims) {
    if (!id.is_a(types::peering) || id.parent() != vnet || !claim.api_version.empty() || !state.contains(id)) continue;
    const Json& ours = engine::body_in(state, id);
    const ResourceId hub(core::text_at(ours, blueprint::remote_vnet_pointer));
    describe_peering(draft, id.name(), core::at(ours, "/properties"),
                     std::ranges::any_of(claims, [&](const auto& other) {
                       return other.first.is_a(types::peering) && other.first.parent() == hub;
                     }));
  }
}

}  // namespace azkctl::convert
