// Rules for peerings, DNS, what subnets are attached to, pod subnets, own outbound addresses and `resources`.
#include "blueprint/spoke.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/entries.h"
#include "config/defaults.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

constexpr auto zone_path = "spec.network.privateDnsZone";
constexpr auto own_addresses_path = "spec.network.outbound.addresses";

// The role must be granted before the cluster is made, and a system-assigned identity is made only with the cluster.
void require_own_identity(Review& review, const blueprint::Site& site, const std::string& path, std::string_view what) {
  if (!site.identity.empty() || review.cluster.control_plane.aks.arm->contains("identity") ||
      !review.is_sound("spec.identity"))
    return;
  review.add("network-identity", path, fmt::format("{} needs a user-assigned identity", what),
             {use("spec.identity.cluster", std::string("Create"))});
}

void check_same_subscription(Review& review, const std::string& path, const std::optional<std::string>& word) {
  const std::optional<std::string>& own = review.cluster.subscription;
  if (!own || !word || !word->starts_with('/') || ResourceId(*word).subscription() == ResourceId::of_subscription(*own))
    return;
  review.add("other-subscription", path,
             fmt::format("{} is not in the cluster's subscription", ResourceId(*word).name()),
             {advise("use a resource in the cluster's subscription, or make it under resources")});
}

void check_attachments(Review& review, const blueprint::Site& site) {
  const config::Cluster& cluster = review.cluster;
  for (std::size_t i = 0; i < cluster.network.subnets.size(); ++i) {
    const config::Subnet& subnet = cluster.network.subnets[i];
    const std::string path = config::item_path("spec.network.subnets", i);
    check_same_subscription(review, path + ".securityGroup", subnet.security_group);
    check_same_subscription(review, path + ".routeTable", subnet.route_table);
    if (!subnet.route_table || config::plugin(cluster) != config::Plugin::Kubenet || !review.is_sound(path)) continue;
    require_own_identity(review, site, path + ".routeTable", "Kubenet with a route table of your own");
    const auto entry = std::ranges::find(cluster.resources, *subnet.route_table, &config::ArmResource::name);
    if (entry == cluster.resources.end() || core::at(*entry->body, "/properties/routes").is_null()) continue;
    review.add(
        "kubenet-routes", path + ".routeTable",
        fmt::format("the body of {} lists all its routes, so each apply would remove the pods' routes", entry->name),
        {advise("make each route an entry of its own, with the table as its parent")});
  }
}

void check_dns_zone(Review& review, const blueprint::Site& site) {
  const config::Cluster& cluster = review.cluster;
  const std::optional<std::string>& written = cluster.network.private_dns_zone;
  if (!review.on_aks || !review.is_sound(zone_path) || !review.is_sound("spec.controlPlane.private")) return;
  if (written && !config::is_private(cluster)) {
    review.add("private-dns-zone", zone_path, "only a private cluster has a private DNS zone",
               {drop(zone_path), advise("write controlPlane.private: true")});
    return;
  }
  const std::optional<std::string> own = config::own_dns_zone(cluster);
  if (!own) {
    const bool has_servers = cluster.network.vnet && !cluster.network.vnet->dns_servers.empty();
    if (!config::is_private(cluster) || !has_servers || core::equals_ignoring_case(written.value_or(""), "None"))
      return;
    review.add("private-dns-servers", "spec.network.vnet.dnsServers",
               "these DNS servers cannot resolve the private zone that AKS has yet to create, so new nodes would not "
               "find the API server",
               {advise("name a zone that these servers resolve as network.privateDnsZone"),
                use(zone_path, std::string("None"))});
    return;
  }
  // The ending is not checked, because it differs in other Azure clouds.
  const std::string name = "." + core::lower(blueprint::linked(site, *own).name());
  const auto is_named = [&](const char* kind) { return name.contains(fmt::format(".{}.{}.", kind, cluster.location)); };
  if (!is_named("privatelink") && !is_named("private") && review.is_sound("spec.location")) {
    review.add("private-dns-zone", zone_path, fmt::format("AKS takes no zone named {}", name.substr(1)),
               {advise(fmt::format("use a zone named [NAME.]privatelink.{}.azmk8s.io", cluster.location))});
    return;
  }
  require_own_identity(review, site, zone_path, "a private DNS zone of your own");
}

void check_own_addresses(Review& review, const blueprint::Site& site) {
  const std::vector<std::string>& addresses = review.cluster.network.outbound.addresses;
  if (addresses.empty() || !review.is_sound("spec.network.outbound")) return;
  for (std::size_t i = 0; i < addresses.size(); ++i)
    check_same_subscription(review, config::item_path(own_addresses_path, i), addresses[i]);
  const std::size_t prefixes = blueprint::own_addresses(site, types::public_ip_prefix).size();
  const bool by_gateway = config::outbound_type(review.cluster) == config::OutboundType::NatGateway;
  const auto refuse = [&](std::string message, std::string help) {
    review.add("outbound-addresses", own_addresses_path, std::move(message), {advise(std::move(help))});
  };
  if (by_gateway && review.on_aks && site.vnet.empty()) {
    refuse("the NAT gateway that AKS manages takes only addresses of its own",
           "write network.vnet: {} to get a NAT gateway that takes your addresses");
  } else if (prefixes > 0 && !review.on_aks) {
    refuse("outside AKS, outbound addresses must be single addresses, not prefixes", "list the prefix's addresses");
  } else if (prefixes > 0 && prefixes < addresses.size() && !by_gateway) {
    refuse("the load balancer takes addresses or prefixes, and not both",
           "keep only the addresses or only the prefixes");
  } else if (by_gateway && addresses.size() > 16) {
    refuse(fmt::format("a NAT gateway takes up to 16 addresses, not {}", addresses.size()), "list fewer addresses");
  }
}

// A node takes the addresses for its pods 16 at a time.
void check_pod_subnet_room(Review& review, const KnownSubnet& subnet) {
  std::int64_t needed = 0;
  for (const Machines& each : review.machines) {
    if (each.pool == nullptr || each.pool->pod_subnet != subnet.name ||
        !review.is_sound(each, {"count", "autoscale", "maxPods"}))
      continue;
    needed += std::int64_t{each.most + each.surge()} * ((each.max_pods + 15) / 16) * 16;
  }
  const std::int64_t room = usable_addresses(subnet.cidr);
  if (needed <= room || !review.is_sound(subnet.path)) return;
  review.add(
      "pod-subnet-size", subnet.path,
      fmt::format("full nodes would take {} addresses of the subnet {} in an upgrade, and {} has {}", needed,
                  subnet.name, subnet.cidr, room),
      {move_subnet(review, review.context.neighbours.vnet_of(review.cluster), subnet, prefix_holding(needed + 5)),
       advise("lower maxPods")});
}

void check_pod_subnets(Review& review) {
  if (!config::has_pod_subnets(review.cluster) || !review.is_sound("spec.network.plugin") ||
      review.cluster.source.is_broken("spec.network.subnets"))
    return;
  for (const Machines& each : review.machines) {
    const std::string path = each.at("podSubnet");
    if (each.pool == nullptr || !review.is_sound(each, {"podSubnet", "subnet"})) continue;
    const auto holds_nodes = [&](const Machines& other) { return subnet_of(review, other) == each.pool->pod_subnet; };
    if (config::plugin(review.cluster) != config::Plugin::Azure) {
      if (each.pool->pod_subnet)
        review.add("pod-subnet", path, "a pod subnet needs plugin: Azure",
                   {drop(path), advise("write network.plugin: Azure")});
    } else if (!each.pool->pod_subnet) {
      review.add("pod-subnet", path, "either every pool must have a pod subnet, or no pool",
                 {advise("give this pool a pod subnet; pools may share a pod subnet")});
    } else if (std::ranges::any_of(review.machines, holds_nodes)) {
      review.add("pod-subnet", path,
                 fmt::format("the subnet {} holds nodes, and a pod subnet must hold only pods", *each.pool->pod_subnet),
                 {advise("list another subnet under network.subnets")});
    }
  }
  for (const KnownSubnet& subnet : new_subnets(review.cluster)) check_pod_subnet_room(review, subnet);
}

}  // namespace

void check_spoke(Review& review) {
  const config::Cluster& cluster = review.cluster;
  check_pod_subnets(review);
  if (cluster.source.is_broken("spec.resources") || cluster.source.is_broken("spec.network")) return;
  const blueprint::Site site(cluster, cluster.subscription.value_or("{subscription}"));
  const std::vector<blueprint::Flaw> flaws = blueprint::entries_of(site).flaws;
  for (const blueprint::Flaw& flaw : flaws) review.add("resource-entry", flaw.path, flaw.message, {advise(flaw.help)});
  if (!flaws.empty()) return;
  check_attachments(review, site);
  check_dns_zone(review, site);
  check_own_addresses(review, site);
}

}  // namespace azkctl::rules
