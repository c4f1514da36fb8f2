#include "local/azure/aks/cluster_network.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_links.h"
#include "local/azure/aks/dual_stack.h"
#include "local/azure/aks/network_changes.h"
#include "local/azure/aks/node_group.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/draft.h"
#include "local/azure/network/network.h"

namespace azkctl::local::azure {
namespace {

constexpr auto pool_subnet_pointer = "/properties/vnetSubnetID";

const Json& profile_of(const Json& cluster) { return core::at(cluster, "/properties/networkProfile"); }

std::optional<core::Cidr> range_at(const Json& profile, std::string_view pointer) {
  const auto range = core::parse_cidr(core::text_at(profile, pointer));
  return range ? std::optional(*range) : std::nullopt;
}

// A request may give a range only as the first of podCidrs or serviceCidrs. Later, it changes only through podCidr:
// https://learn.microsoft.com/azure/aks/azure-cni-overlay-pod-expand#limitations
Answer<> take_listed_ranges(const Draft& draft) {
  for (const std::string key : {"/properties/networkProfile/podCidr", "/properties/networkProfile/serviceCidr"}) {
    const std::string listed = core::text_at(draft.request, key + "s/0");
    const std::string before = core::text_at(draft.before, key);
    if (listed.empty() || listed == before) continue;
    if (before.empty() && core::text_at(draft.request, key).empty()) core::put(draft.body, key, listed);
    if (!before.empty() && listed != core::text_at(draft.body, key))
      return refuse("PropertyChangeNotAllowed", "The IPv4 range in podCidrs or serviceCidrs cannot change by itself.");
  }
  return {};
}

// A cluster that names no plugin gets the overlay; one that names `azure` alone does not.
Answer<> shape_plugin(Json& profile) {
  if (!profile.contains("networkPlugin"))
    profile.update({{"networkPlugin", "azure"}, {"networkPluginMode", "overlay"}});
  const std::string plugin = core::text_at(profile, "/networkPlugin");
  const std::string policy = core::text_at(profile, "/networkPolicy");
  const bool overlay = profile.contains("networkPluginMode");
  const bool cilium = core::text_at(profile, "/networkDataplane") == "cilium";
  if (plugin != "azure" && (overlay || cilium || policy == "azure")) {
    return refuse("InvalidParameter", "Overlay, Cilium and the network policy azure need the network plugin azure.");
  }
  if (plugin == "none" && policy != "none") return refuse("InvalidParameter", "A network policy needs a plugin.");
  if (policy != "none" && cilium != (policy == "cilium")) {
    return refuse("InvalidParameter", "The Cilium dataplane and the Cilium network policy go only with each other.");
  }
  if (plugin == "azure" && !overlay && profile.contains("podCidr")) {
    return refuse("InvalidParameter", "With the network plugin azure, podCidr needs networkPluginMode overlay.");
  }
  if (cilium) profile["networkPolicy"] = "cilium";
  if (plugin == "azure") put_default(profile, "/networkDataplane", "azure");
  if (overlay || plugin == "kubenet") put_default(profile, "/podCidr", "10.244.0.0/16");
  return {};
}

// https://learn.microsoft.com/azure/aks/concepts-network-cni-overview#aks-cni-networking-prerequisites
Answer<> shape_ranges(Json& profile) {
  for (const std::string key : {"serviceCidr", "podCidr"}) {
    if (!profile.contains(key)) continue;
    const auto range = range_at(profile, "/" + key);
    if (!range) return refuse("InvalidParameter", fmt::format("{} is no IPv4 range.", key));
    for (const auto* reserved : {"169.254.0.0/16", "172.30.0.0/16", "172.31.0.0/16", "192.0.2.0/24"}) {
      if (!range->overlaps(*core::parse_cidr(reserved))) continue;
      return refuse("InvalidParameter", fmt::format("{} {} overlaps {}, which AKS reserves.", key, *range, reserved));
    }
    if (!profile[key + "s"].is_array()) profile[key + "s"] = Json::array();
    profile[key + "s"][0] = profile[key];
  }
  const core::Cidr services = *range_at(profile, "/serviceCidr");
  if (services.prefix < 12) return refuse("InvalidParameter", "serviceCidr is larger than /12.");
  if (const auto pods = range_at(profile, "/podCidr"); pods && pods->overlaps(services)) {
    return refuse("PodCidrOverlapServiceCidr", fmt::format("podCidr {} overlaps serviceCidr {}.", *pods, services));
  }
  const auto dns = core::parse_ipv4(core::text_at(profile, "/dnsServiceIP"));
  if (!dns || !services.contains(*dns) || *dns <= services.at(1)) {
    return refuse("DnsServiceIpOutOfServiceCidr",
                  fmt::format("dnsServiceIP must lie in {}, and not be its first address.", services));
  }
  return {};
}

Answer<> shape_outbound(Json& profile) {
  const std::string type = core::text_at(profile, "/outboundType");
  Json& balancer = profile["loadBalancerProfile"];
  if (type != "managedNATGateway") profile.erase("natGatewayProfile");
  if (type != "loadBalancer") balancer = {{"backendPoolType", balancer["backendPoolType"]}};
  if (type == "loadBalancer" && !balancer.contains("outboundIPs") && !balancer.contains("outboundIPPrefixes")) {
    put_default(balancer, "/managedOutboundIPs/count", 1);
  }
  if (type == "managedNATGateway") {
    put_default(profile, "/natGatewayProfile/managedOutboundIPProfile/count", 1);
    put_default(profile, "/natGatewayProfile/idleTimeoutInMinutes", 4);
  }
  const auto of_balancer = core::integer_at(balancer, "/managedOutboundIPs/count", 1);
  const auto of_gateway = core::integer_at(profile, "/natGatewayProfile/managedOutboundIPProfile/count", 1);
  if (of_balancer < 1 || of_balancer > 100 || of_gateway < 1 || of_gateway > 16) {
    return refuse("InvalidParameter", "A load balancer has 1 to 100 outbound addresses, and a NAT gateway 1 to 16.");
  }
  return {};
}

// https://learn.microsoft.com/azure/aks/egress-outboundtype. `subnet` is null in a managed network.
Answer<> check_outbound_type(const Store& store, const std::string& type, const Json& subnet) {
  if (type == "managedNATGateway" && !subnet.is_null()) {
    return refuse("InvalidParameter", "On a subnet of your own, the outbound type is userAssignedNATGateway.");
  }
  if (type == "userAssignedNATGateway" && core::at(subnet, "/properties/natGateway").is_null()) {
    return refuse("SubnetNotAssociatedWithNATGateway", "userAssignedNATGateway needs a subnet with a NAT gateway.");
  }
  if (type != "userDefinedRouting") return {};
  const std::string table = core::text_at(subnet, "/properties/routeTable/id");
  if (table.empty()) {
    return refuse("ExistingRouteTableNotAssociatedWithSubnet", "userDefinedRouting needs a subnet with a route table.");
  }
  const bool leads_out = std::ranges::any_of(store.below(table), [](const core::Document& route) {
    return core::text_at(*route, "/properties/addressPrefix") == "0.0.0.0/0" &&
           core::text_at(*route, "/properties/nextHopType").starts_with("Virtual");
  });
  if (leads_out) return {};
  return refuse("RouteTableMissingDefaultRouteError",
                fmt::format("{} leads 0.0.0.0/0 to no appliance or gateway.", table));
}

// Of an address or a range. A missing one counts as 0.0.0.0.
core::Cidr range_in(const Json& value) {
  return parse_address_or_range(core::text_at(value, "")).value_or(core::Cidr{.prefix = 32});
}

std::vector<core::Cidr> gateway_ranges(const Store& store, const Json& subnet) {
  const core::Document gateway = store.find(core::text_at(subnet, "/properties/natGateway/id"));
  std::vector<core::Cidr> ranges;
  for (const auto& [links, value] : {std::pair{"/properties/publicIpAddresses", "/properties/ipAddress"},
                                     {"/properties/publicIpPrefixes", "/properties/ipPrefix"}}) {
    for (const Json& link : core::list_at(*gateway, links))
      ranges.push_back(range_in(core::at(*store.find(core::text_at(link, "/id")), value)));
  }
  return ranges;
}

core::Document subnet_or_managed(const Store& store, const std::string& id) {
  return id.empty() ? core::Document(Json{{"properties", {{"addressPrefix", managed_subnet_range}}}}) : store.find(id);
}

// The service range may overlap no subnet of the network.
Answer<> check_service_overlap(const Store& store, const Json& profile, const std::string& subnet_id) {
  for (const core::Document& subnet : subnet_id.empty() ? std::vector{subnet_or_managed(store, subnet_id)}
                                                        : store.below(parse_id(subnet_id).root, subnet_type)) {
    const auto range = range_of(*subnet);
    if (!range || !range->overlaps(*range_at(profile, "/serviceCidr"))) continue;
    return refuse("ServiceCidrOverlapExistingSubnetsCidr", fmt::format("serviceCidr {} overlaps the subnet {}.",
                                                                       core::text_at(profile, "/serviceCidr"), *range));
  }
  return {};
}

// The pod range may overlap no subnet with nodes, also when it has grown.
Answer<> check_pod_overlap(const Store& store, const Json& profile, const std::string& subnet_id) {
  const auto pods = range_at(profile, "/podCidr");
  const auto nodes = range_of(*subnet_or_managed(store, subnet_id));
  if (!pods || !nodes || !pods->overlaps(*nodes)) return {};
  return refuse("PodCidrOverlapExistingSubnetsCidr", fmt::format("podCidr {} overlaps the subnet {}.", *pods, *nodes));
}

Answer<> check_room(const Store& store, const Json& cluster, const std::string& subnet_id, std::int64_t needed) {
  std::int64_t left = usable_addresses(*store.find(subnet_id));
  for (const std::string& user : store.users_of(subnet_id)) {
    const bool is_own_pool = is_within(user, node_group_of(cluster)) && parse_id(user).is(scale_set_type);
    if (!is_own_pool) left -= addresses_held(*store.find(user));
  }
  if (needed <= left) return {};
  return refuse("InsufficientSubnetSize",
                fmt::format("The nodes need {} addresses, and {} has {} left for them.", needed, subnet_id, left));
}

// https://learn.microsoft.com/azure/aks/configure-load-balancer-standard#configure-the-allocated-outbound-ports
Answer<> check_ports_and_pod_range(const Json& profile, std::int64_t most_nodes) {
  const std::int64_t ports = core::integer_at(profile, "/loadBalancerProfile/allocatedOutboundPorts");
  const std::int64_t addresses =
      std::max(core::integer_at(profile, "/loadBalancerProfile/managedOutboundIPs/count"),
               std::ssize(core::list_at(profile, "/loadBalancerProfile/outboundIPs/publicIPs")));
  if (ports < 0 || ports > 64'000 || ports % 8 != 0 || (addresses > 0 && ports * most_nodes > 64'000 * addresses)) {
    return refuse("InvalidLoadBalancerProfileAllocatedOutboundPorts",
                  fmt::format("{} ports for each of {} nodes are no multiple of 8, or more than {} addresses have.",
                              ports, most_nodes, addresses));
  }
  const auto pods = range_at(profile, "/podCidr");
  if (pods && profile.contains("networkPluginMode") && std::cmp_less(pods->size() / 256, most_nodes)) {
    return refuse("InsufficientSubnetSize",
                  fmt::format("podCidr {} has no /24 for each of {} nodes.", *pods, most_nodes));
  }
  return {};
}

}  // namespace

Answer<> shape_cluster_network(Subscription& subscription, const Draft& draft) {
  TRY(shape_outbound_source(draft));
  TRY(take_listed_ranges(draft));
  for (const auto step : {shape_plugin, shape_ranges, shape_outbound})
    TRY(step(draft.body["properties"]["networkProfile"]));
  TRY(shape_ip_families(draft));
  return draft.is_new() ? Answer<>() : shape_network_change(subscription.store, draft);
}

Answer<> shape_pool_subnet(const Subscription& subscription, const Draft& draft) {
  const Store& store = subscription.store;
  const std::vector<core::Document> others = store.below(draft.id.root, pool_type);
  const std::string usual = others.empty() ? "" : core::text_at(*others[0], pool_subnet_pointer);
  if (!usual.empty()) put_default(draft.body, pool_subnet_pointer, usual);

  const std::string id = core::text_at(draft.body, pool_subnet_pointer);
  const ResourceId subnet = parse_id(id);
  if (!others.empty() && !core::equals_ignoring_case(subnet.root, parse_id(usual).root)) {
    return refuse("InvalidParameter", "All agent pools of a cluster lie in one virtual network.");
  }
  if (id.empty()) return {};
  if (!subnet.is(subnet_type) || !store.contains(id) ||
      core::at(*store.find(subnet.root), "/location") != core::at(*store.find(draft.id.root), "/location")) {
    return refuse("SubnetNotFound", fmt::format("The cluster's region has no subnet {}.", id));
  }
  return {};
}

Answer<> check_cluster_network(const Subscription& subscription, const Json& cluster,
                               std::span<const core::Document> pools) {
  const Store& store = subscription.store;
  std::map<std::string, std::int64_t, core::LessIgnoringCase> needed;  // By subnet; "" is the managed one.
  std::int64_t most_nodes = 0;
  for (const core::Document& pool : pools) {
    const std::int64_t count = core::integer_at(*pool, "/properties/count");
    needed[core::text_at(*pool, pool_subnet_pointer)] +=
        (count + extra_machines(*pool)) * addresses_per_node(cluster, *pool);
    most_nodes += std::max(core::integer_at(*pool, "/properties/maxCount"), count + extra_machines(*pool));
  }
  for (const auto& [subnet, addresses] : needed) {
    if (core::text_at(cluster, state_pointer) == "Creating")
      TRY(check_service_overlap(store, profile_of(cluster), subnet));
    TRY(check_pod_overlap(store, profile_of(cluster), subnet));
    if (!subnet.empty()) TRY(check_subnet_families(cluster, *store.find(subnet)));
    TRY(check_outbound_type(store, core::text_at(profile_of(cluster), "/outboundType"), *store.find(subnet)));
    if (!subnet.empty()) TRY(check_room(store, cluster, subnet, addresses));
  }
  TRY(check_cluster_links(subscription, cluster));
  return check_ports_and_pod_range(profile_of(cluster), most_nodes);
}

// AKS adds only its own load balancer's addresses to the authorized ranges:
// https://github.com/MicrosoftDocs/azure-docs/issues/111834.
std::optional<Refusal> failure_of_nodes(const Store& store, const Json& cluster) {
  const Json& ranges = core::list_at(cluster, "/properties/apiServerAccessProfile/authorizedIPRanges");
  if (ranges.empty() || core::text_at(profile_of(cluster), "/outboundType") != "userAssignedNATGateway") return {};
  for (const core::Document& pool : store.below(core::text_at(cluster, "/id"), pool_type)) {
    for (const core::Cidr source : gateway_ranges(store, *store.find(core::text_at(*pool, pool_subnet_pointer)))) {
      if (std::ranges::any_of(ranges, [&](const Json& each) { return range_in(each).contains(source); })) continue;
      return Refusal{.code = "VMExtensionError_K8SAPIServerConnFail",
                     .message = fmt::format("The nodes cannot connect to the API server from {}.", source)};
    }
  }
  return {};
}

std::string own_subnet_of(const Store& store, const Draft& draft) {
  if (draft.is_new()) return core::text_at(draft.request, "/properties/agentPoolProfiles/0/vnetSubnetID");
  const std::vector<core::Document> pools = store.below(draft.id.text, pool_type);
  return pools.empty() ? "" : core::text_at(*pools[0], pool_subnet_pointer);
}

Json address_space_of(const Store& store, const Draft& draft) {
  const std::string subnet = own_subnet_of(store, draft);
  if (subnet.empty()) return Json::array({managed_network_range});
  return core::list_at(*store.find(parse_id(subnet).root), "/properties/addressSpace/addressPrefixes");
}

bool pods_use_node_subnet(const Json& cluster) {
  return core::text_at(profile_of(cluster), "/networkPlugin") == "azure" &&
         !profile_of(cluster).contains("networkPluginMode");
}

std::int64_t addresses_per_node(const Json& cluster, const Json& pool) {
  const bool with_pods = pods_use_node_subnet(cluster) && core::at(pool, "/properties/podSubnetID").is_null();
  return 1 + (with_pods ? core::integer_at(pool, "/properties/maxPods") : 0);
}

}  // namespace azkctl::local::azure
