// Rules for IPv6 beside IPv4: learn.microsoft.com/azure/aks/azure-cni-overlay and configure-dual-stack.
#include <array>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/aks/conflict.h"

namespace azkctl::rules {
namespace {

constexpr auto dual_stack_path = "spec.network.dualStack";

// The fixed bits of a range that the decoder has read, as '0' and '1'.
std::string leading_bits(const std::string& range) {
  const std::size_t slash = range.find('/');
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  inet_pton(AF_INET6, range.substr(0, slash).c_str(), bytes.data());
  std::string bits;
  for (const unsigned char byte : bytes) bits += fmt::format("{:08b}", byte);
  return bits.substr(0, core::parse_integer(range.substr(slash + 1)).value_or(0));
}

void check_ipv6_ranges(Review& review) {
  const config::Network& network = review.cluster.network;
  std::vector<std::string> taken;
  const auto add = [&](const std::optional<std::string>& range, const std::string& path) {
    if (!range) return;
    const std::string bits = leading_bits(*range);
    const auto overlaps = [&](const std::string& other) { return other.starts_with(bits) || bits.starts_with(other); };
    if (std::ranges::any_of(taken, overlaps) && review.is_sound(path))
      review.add("ipv6-range", path, fmt::format("{} overlaps another IPv6 range of the cluster", *range),
                 {advise("choose another range")});
    taken.push_back(bits);
  };
  const std::optional<std::string> space = network.vnet ? network.vnet->ipv6_cidr : std::nullopt;
  for (std::size_t i = 0; i < network.subnets.size(); ++i) {
    const std::optional<std::string>& range = network.subnets[i].ipv6_cidr;
    const std::string path = config::item_path("spec.network.subnets", i) + ".ipv6Cidr";
    const bool is_within = (network.vnet && network.vnet->existing) ||
                           (space && range && leading_bits(*range).starts_with(leading_bits(*space)));
    if (range && (!range->ends_with("/64") || !is_within))
      review.add("ipv6-range", path, "a subnet's IPv6 range must be a /64 within vnet.ipv6Cidr",
                 {advise("correct the subnet's range or the VNet's range")});
    add(range, path);
  }
  if (!network.dual_stack) return;
  constexpr std::size_t widest_for_services = 108;
  const std::string services = fmt::format("{}.serviceCidr", dual_stack_path);
  if (const auto& range = network.dual_stack->service_cidr; range && leading_bits(*range).size() < widest_for_services)
    review.add("ipv6-range", services, "the Services' IPv6 range must be no larger than a /108", {drop(services)});
  add(network.dual_stack->pod_cidr, fmt::format("{}.podCidr", dual_stack_path));
  add(network.dual_stack->service_cidr, services);
}

}  // namespace

void check_dual_stack(Review& review) {
  const config::Cluster& cluster = review.cluster;
  if (!review.on_aks || cluster.source.is_broken("spec.network")) return;
  check_ipv6_ranges(review);
  if (!cluster.network.dual_stack) return;
  const config::Plugin plugin = config::plugin(cluster);
  const config::Policy policy = config::policy(cluster);
  if (plugin == config::Plugin::Azure)
    report_conflict(review, dual_stack_path, "dualStack cannot be used with plugin: Azure");
  if (policy == config::Policy::Azure || policy == config::Policy::Calico)
    report_conflict(review, dual_stack_path, fmt::format("dualStack cannot be used with policy: {}", policy),
                    {advise("use dataplane: Cilium")});
  if (config::outbound_type(cluster) == config::OutboundType::NatGateway)
    report_conflict(review, dual_stack_path, "a NAT gateway carries only IPv4");
  for (const config::Subnet& subnet : config::subnets(cluster)) {
    const auto is_in_it = [&](const config::NodePool& pool) {
      return config::subnet(cluster, pool).value_or(config::Subnet()).name == subnet.name;
    };
    if (subnet.cidr && !subnet.ipv6_cidr && std::ranges::any_of(cluster.node_pools, is_in_it))
      report_conflict(review, dual_stack_path, fmt::format("the nodes' subnet {} has no IPv6 range", subnet.name),
                      {advise("write ipv6Cidr for the VNet, and for the subnet under network.subnets")});
  }
}

}  // namespace azkctl::rules
