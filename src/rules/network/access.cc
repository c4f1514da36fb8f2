// Rules for who can reach the cluster, and what its pods can do in Azure.

#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

constexpr auto authorized_path = "spec.controlPlane.authorizedRanges";

// Names and ids of the built-in roles that may change or grant anything in their scope.
constexpr auto broad_roles = config::words(
    "Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", "Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c",
    "User Access Administrator", "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", "Role Based Access Control Administrator",
    "f58310d9-a9f6-439a-9e8d-f62e7b41a168");

bool admits_anyone(const std::vector<core::Cidr>& ranges) {
  return std::ranges::contains(ranges, 0, &core::Cidr::prefix);
}

// `apply` admits the gateways that it makes or finds on the subnets, and AKS its own load balancer.
void check_egress_is_admitted(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const config::OutboundType type = config::outbound_type(cluster);
  const bool is_routed = type == config::OutboundType::UserDefinedRouting;
  if (!is_routed && (type != config::OutboundType::NatGateway || config::vnet(cluster))) return;
  if (admits_anyone(cluster.control_plane.authorized_ranges) || !review.is_sound(authorized_path) ||
      !review.is_sound("spec.network"))
    return;
  review.add("unadmitted-egress", authorized_path,
             fmt::format(
                 "the nodes reach the API from the addresses of {}, and are shut out unless those addresses are listed",
                 is_routed ? "your firewall" : "a NAT gateway that AKS makes"),
             {advise(is_routed ? "list the firewall's addresses, and then waive this rule"
                               : "add network.vnet: {} to a new cluster, and azkctl makes and admits the gateway")});
}

void check_authorized_ranges(Review& review) {
  constexpr std::size_t most = 200;
  const config::ControlPlane& plane = review.cluster.control_plane;
  if (plane.authorized_ranges.empty()) return;
  if (plane.is_private.value_or(false)) {
    review.add("authorized-ranges", authorized_path, "a private AKS cluster takes no authorizedRanges",
               {drop(authorized_path), use("spec.controlPlane.private", "false")});
    return;
  }
  if (plane.authorized_ranges.size() > most) {
    review.add("authorized-ranges", authorized_path,
               fmt::format("AKS takes up to {} authorized ranges, not {}", most, plane.authorized_ranges.size()),
               {advise("merge neighbouring ranges")});
  }
  for (std::size_t i = 0; i < plane.authorized_ranges.size(); ++i) {
    if (!is_private(plane.authorized_ranges[i])) continue;
    review.add("authorized-ranges", config::item_path(authorized_path, i),
               fmt::format("{} is private, and the API sees only public addresses", plane.authorized_ranges[i]),
               {advise("list the public egress address of those clients")});
  }
  check_egress_is_admitted(review);
}

void check_exposure(Review& review) {
  const config::ControlPlane& plane = review.cluster.control_plane;
  const bool open = plane.authorized_ranges.empty() || admits_anyone(plane.authorized_ranges);
  if (open && !plane.is_private.value_or(false) && review.is_sound(authorized_path) &&
      review.is_sound("spec.controlPlane.private")) {
    review.add("open-api", authorized_path,
               "the API server is open to the whole internet, and patching it is up to you",
               {advise("list your addresses in authorizedRanges"), use("spec.controlPlane.private", "true")});
  }
  const std::string ssh_path = "spec.bastion.allowedRanges";
  if (review.cluster.bastion && admits_anyone(review.cluster.bastion->allowed_ranges) && review.is_sound(ssh_path)) {
    review.add("open-bastion", ssh_path, "the bastion's SSH port is open to the whole internet",
               {advise("list only your own addresses")});
  }
  for (const Machines& each : review.machines) {
    if (!plane.hosted || each.pool == nullptr || !each.pool->pods_use_identity) continue;
    review.add("tenant-identity", each.at("podsUseIdentity"),
               "a tenant's machines have the cluster's identity, so any pod in this pool could run commands as root on "
               "all of those machines",
               {drop(each.at("podsUseIdentity"))});
  }
}

void check_roles(Review& review) {
  for (std::size_t i = 0; i < review.cluster.role_assignments.size(); ++i) {
    const config::RoleAssignment& assignment = review.cluster.role_assignments[i];
    const auto is_it = [&](std::string_view role) { return core::equals_ignoring_case(role, assignment.role); };
    if (assignment.identity != config::Identity::Kubelet || std::ranges::none_of(broad_roles, is_it)) continue;
    const std::string path = config::item_path("spec.roleAssignments", i);
    review.add("broad-kubelet-role", path + ".role",
               fmt::format("pods can use the kubelet's identity, and so would have the role {} on this scope",
                           assignment.role),
               {advise("give the kubelet only the roles that nodes need, such as AcrPull, and give workloads "
                       "identities of their own")});
  }
}

}  // namespace

void check_access(Review& review) {
  (review.on_aks ? check_authorized_ranges : check_exposure)(review);
  check_roles(review);
}

}  // namespace azkctl::rules
