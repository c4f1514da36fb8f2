#include "rules/network/addresses.h"

#include <array>

#include <fmt/format.h>

namespace azkctl::rules {
namespace {

constexpr core::Cidr range_at(std::uint32_t first, std::uint32_t second, std::uint32_t third, int prefix) {
  return {.address = {first << 24U | second << 16U | third << 8U}, .prefix = prefix};
}

constexpr std::array private_ranges{range_at(10, 0, 0, 8), range_at(172, 16, 0, 12), range_at(192, 168, 0, 16)};

// https://learn.microsoft.com/azure/aks/concepts-network-cni-overview
constexpr std::array reserved_ranges{range_at(169, 254, 0, 16), range_at(172, 30, 0, 16), range_at(172, 31, 0, 16),
                                     range_at(192, 0, 2, 24)};

// What a moved range must stay clear of, beside subnets.
std::vector<core::Cidr> taken_except(const Review& review, std::string_view path) {
  const config::Cluster& cluster = review.cluster;
  std::vector<core::Cidr> taken(reserved_ranges.begin(), reserved_ranges.end());
  if (const auto pods = config::pod_cidr(cluster); pods && path != pods_path) taken.push_back(*pods);
  if (path != services_path) taken.push_back(config::service_cidr(cluster));
  for (const auto& [place, range] : review.suggested_ranges) {
    if (place != path) taken.push_back(range);
  }
  return taken;
}

Remedy use_range(Review& review, const std::string& path, core::Cidr range) {
  // Each one lengthens every later search.
  constexpr std::size_t most_remembered = 32;
  if (review.suggested_ranges.size() < most_remembered) review.suggested_ranges.insert_or_assign(path, range);
  return use(path, range);
}

}  // namespace

std::vector<InnerRange> inner_ranges(const Review& review) {
  std::vector<InnerRange> ranges;
  const auto add = [&](core::Cidr cidr, const char* path, std::string_view noun) {
    if (!review.is_sound(path)) return;
    const bool written = review.cluster.source.is_written(path);
    ranges.push_back({cidr, path, fmt::format("the {}{} range {}", written ? "" : "default ", noun, cidr)});
  };
  add(config::service_cidr(review.cluster), services_path, "service");
  const auto pods = config::pod_cidr(review.cluster);
  if (pods && config::plugin(review.cluster) != config::Plugin::Azure && review.is_sound("spec.network.plugin")) {
    add(*pods, pods_path, "pod");
  }
  return ranges;
}

int prefix_holding(std::int64_t addresses) {
  int prefix = 32;
  while (prefix > 0 && std::cmp_less(core::Cidr{.prefix = prefix}.size(), addresses)) --prefix;
  return prefix;
}

bool is_private(core::Cidr range) {
  return std::ranges::any_of(private_ranges, [&](core::Cidr each) { return each.contains(range); });
}

std::optional<core::Cidr> reserved_overlap(core::Cidr range) {
  const auto* const found =
      std::ranges::find_if(reserved_ranges, [&](core::Cidr each) { return each.overlaps(range); });
  return found == reserved_ranges.end() ? std::nullopt : std::optional(*found);
}

Remedy move_range(Review& review, const KnownVnet& vnet, const std::string& path, int prefix) {
  const config::Cluster& cluster = review.cluster;
  const bool is_services = path == services_path;
  std::vector<core::Cidr> avoid = taken_except(review, path);
  if (vnet.cidr) avoid.push_back(*vnet.cidr);

  // Growing in place comes first, then the ranges that are customary for each purpose.
  const core::Cidr now = is_services ? config::service_cidr(cluster) : config::pod_cidr(cluster).value_or(core::Cidr{});
  std::vector spaces{core::enclosing(now.address, prefix), range_at(10, is_services ? 96 : 240, 0, 12)};
  spaces.append_range(private_ranges);
  for (const core::Cidr space : spaces) {
    const auto range = is_private(space) ? vnet.free_range(space, prefix, avoid) : std::nullopt;
    if (!range) continue;
    const bool moves_dns = is_services && cluster.network.dns_service_ip;
    return both(use_range(review, path, *range),
                moves_dns ? use("spec.network.dnsServiceIP", range->at(10)) : Remedy{});
  }
  return advise(fmt::format("choose a free private /{}", prefix));
}

Remedy move_subnet(Review& review, const KnownVnet& vnet, const KnownSubnet& subnet, int prefix) {
  const std::vector<core::Cidr> avoid = taken_except(review, subnet.path);
  const core::Cidr grown = core::enclosing(subnet.cidr.address, prefix);
  const bool is_whole_vnet = subnet.path == vnet_range_path;
  std::optional<core::Cidr> range;
  if (is_whole_vnet ? prefix >= 16 : vnet.cidr && vnet.cidr->contains(grown)) {
    range = vnet.free_range(grown, prefix, avoid, &subnet);
  }
  if (!range && vnet.cidr && !is_whole_vnet) range = vnet.free_range(*vnet.cidr, prefix, avoid, &subnet);
  if (range && !subnet.path.empty()) return use_range(review, subnet.path, *range);
  return advise(fmt::format("make room in the VNet for a /{} subnet", prefix));
}

std::string describe(const Review& review, const KnownSubnet& subnet) {
  const bool is_anothers = subnet.cluster != nullptr && subnet.cluster != &review.cluster;
  return fmt::format("the subnet {} ({}){}", subnet.name, subnet.cidr,
                     is_anothers ? " of cluster " + subnet.cluster->name : "");
}

std::string_view subnet_of(const Review& review, const Machines& machines) {
  const std::vector<config::Subnet>& written = review.cluster.network.subnets;
  if (machines.subnet) return *machines.subnet;
  return written.empty() ? "" : std::string_view(written.front().name);
}

}  // namespace azkctl::rules
