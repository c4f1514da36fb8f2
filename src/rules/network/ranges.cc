// Rules for how the VNet, its subnets, the pod range and the service range lie to one another.
#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

// RFC 6598, which AKS also takes for pods.
constexpr core::Cidr shared_address_space{.address = {0x64400000}, .prefix = 10};

void check_vnet(Review& review, const KnownVnet& known) {
  const auto vnet = config::vnet(review.cluster);
  if (!vnet || !vnet->cidr || !review.is_sound("spec.network.vnet")) return;
  if (const auto reserved = review.on_aks ? reserved_overlap(*vnet->cidr) : std::nullopt) {
    review.add("reserved-range", vnet_range_path,
               fmt::format("the VNet's range {} overlaps {}, which AKS reserves", *vnet->cidr, *reserved),
               {review.cluster.network.subnets.empty()
                    ? use(vnet_range_path, "10.224.0.0/12")
                    : advise("move the VNet and its subnets, for example to 10.224.0.0/12")});
  }
  const std::string name = fmt::format("vnet/{}/{}", *vnet->resource_group, *vnet->name);
  if (const config::Cluster* other = review.context.neighbours.claim(review.cluster, name); other && known.maker) {
    review.add("shared-name", "spec.network.vnet.name",
               fmt::format("cluster {} also makes the VNet {} in {}", other->name, *vnet->name, *vnet->resource_group),
               {use("spec.network.vnet.name", review.cluster.name + "-net"),
                advise("mark the VNet as existing in one of the two clusters")});
  }
}

void check_subnet(Review& review, const KnownVnet& vnet, const KnownSubnet& subnet) {
  constexpr int smallest = 29;
  if (subnet.path.empty() || (vnet.maker == &review.cluster && !review.is_sound(vnet_range_path))) return;
  const KnownSubnet* first = vnet.overlapping(subnet.cidr);
  const auto reserved = review.on_aks ? reserved_overlap(subnet.cidr) : std::nullopt;
  const auto refuse = [&](std::string_view rule, const std::string& why, int prefix, Remedy otherwise = {}) {
    review.add(rule, subnet.path, fmt::format("{} {}", describe(review, subnet), why),
               {move_subnet(review, vnet, subnet, prefix), std::move(otherwise)});
  };
  if (vnet.cidr && !vnet.cidr->contains(subnet.cidr)) {
    const bool by_default = vnet.maker == &review.cluster && !review.cluster.source.is_written(vnet_range_path);
    refuse("subnet-outside-vnet",
           fmt::format("lies outside the VNet's {}range {}", by_default ? "default " : "", *vnet.cidr),
           std::max(subnet.cidr.prefix, vnet.cidr->prefix),
           by_default ? advise("write a range that holds the subnet as network.vnet.cidr") : Remedy{});
  } else if (first->cluster != subnet.cluster || first->path != subnet.path) {
    refuse("subnet-overlap", "overlaps " + describe(review, *first), subnet.cidr.prefix);
  } else if (subnet.cidr.prefix > smallest) {
    refuse("subnet-prefix", fmt::format("is smaller than Azure's smallest, a /{}", smallest), 24);
  } else if (reserved) {
    refuse("reserved-range", fmt::format("overlaps {}, which AKS reserves", *reserved), subnet.cidr.prefix);
  }
}

void check_service_size(Review& review, const KnownVnet& vnet) {
  const core::Cidr services = config::service_cidr(review.cluster);
  if (!review.on_aks || services.prefix > 12) return;
  review.add(services.prefix < 12 ? "service-range-size" : "service-range-limit", services_path,
             fmt::format("the service range {} {} be smaller than a /12", services,
                         services.prefix < 12 ? "must" : "may have to"),
             {move_range(review, vnet, services_path, 16)});
}

void check_inner_range(Review& review, const KnownVnet& vnet, const InnerRange& range) {
  const bool is_services = range.path == services_path;
  const auto report = [&](std::string_view rule, const std::string& why) {
    const int prefix = std::max(range.cidr.prefix, is_services ? 16 : 12);
    review.add(rule, range.path, fmt::format("{} {}", range.label, why),
               {move_range(review, vnet, range.path, prefix)});
  };
  const KnownSubnet* subnet = vnet.overlapping(range.cidr);
  const bool subnet_is_sound = subnet != nullptr && (subnet->cluster != &review.cluster || subnet->path.empty() ||
                                                     review.is_sound(subnet->path));
  if (const auto reserved = review.on_aks ? reserved_overlap(range.cidr) : std::nullopt) {
    report("reserved-range", fmt::format("overlaps {}, which AKS reserves", *reserved));
  } else if (subnet_is_sound) {
    report(is_services ? "service-range-overlap" : "pod-range-overlap", "overlaps " + describe(review, *subnet));
  } else if (vnet.cidr && vnet.cidr->overlaps(range.cidr) && review.is_sound(vnet_range_path)) {
    report("range-inside-vnet",
           fmt::format("overlaps the VNet's {}, so no subnet can use those addresses", *vnet.cidr));
  } else if (!is_private(range.cidr) && !shared_address_space.contains(range.cidr)) {
    report("public-range", "holds public addresses, which the cluster then cannot reach");
  }
}

void check_inner_overlap(Review& review, const KnownVnet& vnet) {
  std::vector<InnerRange> ranges = inner_ranges(review);
  if (ranges.size() != 2 || !ranges[0].cidr.overlaps(ranges[1].cidr)) return;
  if (review.cluster.source.is_written(pods_path)) std::swap(ranges[0], ranges[1]);
  review.add("pod-range-overlap", ranges[0].path, fmt::format("{} overlaps {}", ranges[0].label, ranges[1].label),
             {move_range(review, vnet, ranges[0].path, std::max(ranges[0].cidr.prefix, 13))});
}

void check_dns_address(Review& review, const KnownVnet& vnet) {
  const std::string path = "spec.network.dnsServiceIP";
  if (review.cluster.source.is_broken(services_path)) return;
  const core::Cidr services = config::service_cidr(review.cluster);
  const core::Ipv4 dns = config::dns_service_ip(review.cluster);
  // The range's first and last addresses are no Service's, and the second is the API server's.
  const std::uint64_t offset = dns.bits - services.address.bits;
  if (offset >= 2 && offset + 1 < services.size()) return;
  const bool by_default = !review.cluster.network.service_cidr;
  review.add("dns-service-ip", review.written_or(path, services_path),
             fmt::format("the {}DNS address {} {} the {}service range {}",
                         review.cluster.network.dns_service_ip ? "" : "default ", dns,
                         !services.contains(dns) ? "lies outside"
                         : offset < 2            ? "is reserved as the first address of"
                                                 : "is reserved as the last address of",
                         by_default ? "default " : "", services),
             {services.prefix <= 28 ? use(path, services.at(10)) : move_range(review, vnet, services_path, 24)});
}

}  // namespace

void check_ranges(Review& review) {
  const KnownVnet& vnet = review.context.neighbours.vnet_of(review.cluster);
  check_vnet(review, vnet);
  for (const KnownSubnet& subnet : new_subnets(review.cluster)) check_subnet(review, vnet, subnet);
  check_service_size(review, vnet);
  check_inner_overlap(review, vnet);
  for (const InnerRange& range : inner_ranges(review)) check_inner_range(review, vnet, range);
  check_dns_address(review, vnet);
}

}  // namespace azkctl::rules
