// What is in other people's parts of an AKS cluster's network, as far as we may read them.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/aks/authorized_ranges.h"
#include "blueprint/entries.h"
#include "blueprint/network.h"
#include "blueprint/spoke.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "engine/record.h"
#include "planes/aks/plane.h"

namespace azkctl::planes {
namespace {

// Null if it is absent, or closed to us.
Result<core::Document> read_if_allowed(const Session& session, const ResourceId& id) {
  const Result<core::Document> body = session.arm.get(arm::path_of(id));
  return !body && body.error().status == 403 ? core::Document() : body;
}

Result<> add_gateway_ranges(const Session& session, const ResourceId& id, blueprint::Inputs& inputs) {
  const core::Document gateway = TRY(read_if_allowed(session, id));
  bool is_whole = !gateway->is_null();
  for (const char* list : {"/properties/publicIpAddresses", "/properties/publicIpPrefixes"}) {
    for (const Json& link : core::list_at(*gateway, list)) {
      const engine::Reference address = blueprint::address_reference(ResourceId(core::text_at(link, "/id")));
      const Result<core::Cidr> range =
          blueprint::range_in(core::at(*TRY(read_if_allowed(session, address.target)), address.sources[0]));
      if (range) inputs.gateway_ranges.push_back(*range);
      is_whole = is_whole && range;
    }
  }
  if (!is_whole) {
    inputs.warnings.push_back(
        fmt::format("the addresses of the NAT gateway {} cannot be read; unless authorizedRanges lists them, the nodes "
                    "cannot reach the API",
                    id.name()));
  }
  return {};
}

// learn.microsoft.com/azure/aks/use-tags.
Result<> add_replaced_tags(const Session& session, const blueprint::Site& site, const ResourceId& id,
                           blueprint::Inputs& inputs) {
  if (id.empty() || id.lies_within(site.node_group)) return {};
  const engine::Graph entries = blueprint::entries_of(site).graph;
  const auto entry = std::ranges::find(entries, id, &engine::Resource::id);
  engine::Tags tags =
      entry != entries.end() ? entry->tags : engine::tags_of(*TRY(read_if_allowed(session, id)), engine::Mark::TopTags);
  const engine::Tags live = engine::tags_of(*inputs.live_cluster, engine::Mark::TopTags);
  std::erase_if(tags, [&](const auto& tag) {
    const bool is_kept = site.cluster.tags.contains(tag.first) && site.cluster.tags.at(tag.first) == tag.second;
    const bool is_copied = live.contains(tag.first) && live.at(tag.first) == tag.second;
    return is_kept || is_copied || tag.first.starts_with(marks::tag_prefix);
  });
  if (tags.empty()) return {};
  const std::string what =
      fmt::format("the tags of {} {} ({})", id.is_a(types::route_table) ? "route table" : "address", id.name(),
                  core::join(tags | std::views::keys | std::ranges::to<std::vector>(), ", "));
  if (entry != entries.end()) {
    inputs.warnings.push_back(
        fmt::format("AKS replaces {} with the cluster's; those that are also in spec.tags stay", what));
  } else {
    inputs.losses.push_back({.harm = engine::Harm::Foreign,
                             .what = what,
                             .remedy = "AKS replaces them with the cluster's tags, so add them to spec.tags"});
  }
  return {};
}

// The only addresses that a cluster's body can name are its outbound ones.
Result<std::vector<ResourceId>> given_addresses(const blueprint::Site& site) {
  std::vector<ResourceId> addresses = blueprint::own_addresses(site, types::public_ip);
  for (const Json& value : TRY(blueprint::with_ids(site, *site.cluster.control_plane.aks.arm)).flatten()) {
    if (const ResourceId id(core::text_at(value, "")); id.is_a(types::public_ip)) addresses.push_back(id);
  }
  return addresses;
}

}  // namespace

Result<> read_existing_network(const Session& session, const blueprint::Site& site, blueprint::Inputs& inputs) {
  const config::Cluster& cluster = site.cluster;
  const config::OutboundType outbound = config::outbound_type(cluster);
  const bool is_routed = outbound == config::OutboundType::UserDefinedRouting;
  const bool takes_tables = is_routed || config::plugin(cluster) == config::Plugin::Kubenet;
  const bool needs_gateways = !is_routed && !cluster.control_plane.authorized_ranges.empty();

  std::set<ResourceId> gateways;
  std::set<ResourceId> tagged;
  if (outbound == config::OutboundType::LoadBalancer) tagged.insert_range(TRY(given_addresses(site)));
  for (const config::Subnet& subnet : config::subnets(cluster)) {
    if (site.vnet.empty() || (!takes_tables && !needs_gateways)) break;
    const core::Document live = TRY(read_if_allowed(session, site.subnet(subnet.name)));
    if (needs_gateways) gateways.emplace(core::text_at(*live, "/properties/natGateway/id"));
    if (!takes_tables) continue;
    tagged.insert(subnet.route_table ? blueprint::linked(site, *subnet.route_table) : site.route_table);
    tagged.emplace(core::text_at(*live, "/properties/routeTable/id"));
  }
  for (const ResourceId& gateway : gateways) {
    if (!gateway.empty() && gateway != blueprint::gateway_id(site)) TRY(add_gateway_ranges(session, gateway, inputs));
  }
  for (const ResourceId& id : tagged) TRY(add_replaced_tags(session, site, id, inputs));
  return {};
}

}  // namespace azkctl::planes
