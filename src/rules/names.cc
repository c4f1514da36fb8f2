// Rules for the names of the cluster, its groups and its pools.
#include <fmt/format.h>

#include "base/core/utf8.h"
#include "config/defaults.h"
#include "rules/review.h"
#include "rules/spelling.h"

namespace azkctl::rules {
namespace {

void check_cluster_name(Review& review) {
  const std::string& name = review.cluster.name;
  const bool hosted = review.cluster.plane == config::Plane::Hosted;
  const Spelling spelling = hosted ? dns_label_spelling : Spelling{.inner = "-_"};
  if (!spelling.allows(name)) {
    review.add("cluster-name", "metadata.name",
               fmt::format("the cluster name '{}' must be up to 63 {}", name,
                           hosted ? "lower-case letters, digits and inner '-', and start with a letter"
                                  : "letters, digits and inner '-' or '_'"),
               {use("metadata.name", spelling.mend(name))});
  } else if (!review.on_aks && name.ends_with("-internal")) {
    review.add("cluster-name", "metadata.name",
               "the cloud controller reserves the ending '-internal' for its internal load balancer",
               {use("metadata.name", name.substr(0, name.size() - std::string_view("ernal").size()))});
  }
}

void check_group_name(Review& review) {
  constexpr std::size_t longest = 90;
  const std::string& group = review.cluster.resource_group;
  if (!review.cluster.source.is_written("spec.resourceGroup")) return;
  if (core::count_characters(group) <= longest && group.find_first_of("!$*+,;=@[]^`{|}~") == std::string::npos) return;
  review.add("resource-group-name", "spec.resourceGroup",
             fmt::format("the group name '{}' must be up to {} letters, digits and '-_.()'", group, longest),
             {use("spec.resourceGroup", Spelling{.longest = 30, .inner = "-_."}.mend(group))});
}

void check_node_group(Review& review) {
  constexpr std::size_t longest = 80;
  const config::Cluster& cluster = review.cluster;
  const std::string own_path = "spec.controlPlane.aks.nodeResourceGroup";
  const bool derived = !cluster.control_plane.aks.node_resource_group;
  if (!std::ranges::all_of(config::words("metadata.name", "spec.resourceGroup", "spec.location"),
                           [&](std::string_view part) { return !derived || review.is_sound(part); }) ||
      !review.is_sound(own_path)) {
    return;
  }
  const std::string group = config::node_resource_group(cluster);
  const std::string path = derived ? review.written_or("spec.resourceGroup", "metadata.name") : own_path;
  const Remedy shorter =
      use(own_path, Spelling{.longest = 57, .inner = "-_"}.mend(cluster.name) + "-nodes", "under controlPlane.aks");
  if (core::count_characters(group) > longest) {
    review.add("node-resource-group-name", path,
               fmt::format("the node resource group's name has {} characters, and AKS allows {}",
                           core::count_characters(group), longest),
               {shorter}, fmt::format("the name is {}", group));
  } else if (!label_spelling.allows(group)) {
    review.add("node-resource-group-label", path,
               fmt::format("the node resource group '{}' becomes a node label's value, which is up to 63 letters, "
                           "digits and inner '-_.'",
                           group),
               {shorter},
               std::cmp_greater(group.size(), label_spelling.longest)
                   ? fmt::format("the name has {} characters", group.size())
                   : "");
  }
  if (core::equals_ignoring_case(group, cluster.resource_group)) {
    review.add("shared-name", path, "AKS makes the node resource group itself, so it cannot be the cluster's own group",
               {shorter});
  } else if (const config::Cluster* other = review.context.neighbours.claim(cluster, "node group/" + group)) {
    review.add("shared-name", path, fmt::format("cluster {} also has the node resource group {}", other->name, group),
               {shorter});
  }
}

void check_dns_prefix(Review& review) {
  constexpr Spelling spelling{.longest = 54, .inner = "-"};
  const std::string path = "spec.controlPlane.aks.dnsPrefix";
  const auto& prefix = review.cluster.control_plane.aks.dns_prefix;
  if (!prefix || spelling.allows(*prefix)) return;
  review.add("dns-prefix", path,
             fmt::format("the DNS prefix '{}' should be 1 to 54 letters, digits and inner '-'", *prefix),
             {use(path, spelling.mend(*prefix))});
}

void check_overlay_names(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const auto vnet = config::vnet(cluster);
  if (!vnet || config::plugin(cluster) != config::Plugin::AzureOverlay || !review.is_sound("spec.network.plugin") ||
      !review.is_sound("metadata.name") || !review.is_sound("spec.resourceGroup")) {
    return;
  }
  const auto check = [&](std::string_view what, const std::string& name, const std::string& path, bool can_rename) {
    if (name.size() <= label_spelling.longest) return;
    review.add("overlay-name-length", path,
               fmt::format("the name of {} has {} characters, and AzureOverlay allows 63", what, name.size()),
               {can_rename ? use(path, label_spelling.mend(name)) : advise("choose another network or plugin")});
  };
  check("the VNet", *vnet->name, "spec.network.vnet.name", !vnet->existing);
  check("the VNet's group", *vnet->resource_group,
        review.written_or("spec.network.vnet.resourceGroup", "spec.resourceGroup"), !vnet->existing);
  for (std::size_t i = 0; i < cluster.network.subnets.size(); ++i) {
    const config::Subnet& subnet = cluster.network.subnets[i];
    check("this subnet", subnet.name, config::item_path("spec.network.subnets", i) + ".name", subnet.cidr.has_value());
  }
}

// A mended name that no pool has.
std::string free_pool_name(const Review& review, Spelling spelling, const std::string& name) {
  std::string mended = spelling.mend(name);
  const auto is_taken = [&] {
    return std::ranges::contains(review.cluster.node_pools, mended, &config::NodePool::name);
  };
  if (!is_taken()) return mended;
  --spelling.longest;
  for (char digit = '2'; digit <= '9' && is_taken(); ++digit) mended = spelling.mend(name) + digit;
  return mended;
}

void check_aks_pool_name(Review& review, const Machines& pool) {
  const Spelling spelling{.longest = pool.windows ? 6U : 12U, .lower_case = true, .letter_first = true};
  if (spelling.allows(pool.name)) return;
  review.add(
      "pool-name", pool.at("name"),
      fmt::format("the {} pool name '{}' must be up to {} lower-case letters and digits, and start with a letter",
                  pool.windows ? "Windows" : "Linux", pool.name, spelling.longest),
      {use(pool.at("name"), free_pool_name(review, spelling, pool.name))});
}

// Host names start with CLUSTER-POOL.
void check_host_name(Review& review, const Machines& pool) {
  constexpr std::size_t longest = 58;
  const std::string& cluster = review.cluster.name;
  if (!review.is_sound("metadata.name")) return;
  const Spelling spelling{.longest = longest - std::min(longest, cluster.size() + 1), .inner = "-"};
  if (spelling.allows(pool.name)) return;
  review.add("host-name", pool.at("name"),
             fmt::format("host names would start with '{}-{}', which must be up to {} letters, digits and inner '-'",
                         cluster, pool.name, longest),
             {spelling.longest > 4 ? use(pool.at("name"), free_pool_name(review, spelling, pool.name))
                                   : advise("shorten the cluster's name")});
}

}  // namespace

void check_names(Review& review) {
  check_cluster_name(review);
  check_group_name(review);
  if (review.on_aks) {
    check_node_group(review);
    check_dns_prefix(review);
    check_overlay_names(review);
  }
  for (const Machines& each : review.machines) {
    if (each.pool != nullptr) (review.on_aks ? check_aks_pool_name : check_host_name)(review, each);
  }
}

}  // namespace azkctl::rules
