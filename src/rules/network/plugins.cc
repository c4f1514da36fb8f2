// Rules for what goes with an AKS network plugin, policy and dataplane.
#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

constexpr auto plugin_path = "spec.network.plugin";
constexpr auto policy_path = "spec.network.policy";
constexpr auto dataplane_path = "spec.network.dataplane";

bool is_azure_cni(config::Plugin plugin) {
  return plugin == config::Plugin::Azure || plugin == config::Plugin::AzureOverlay;
}

Remedy use_overlay() { return use(plugin_path, config::Plugin::AzureOverlay); }

void check_policy(Review& review) {
  using config::Policy;
  const config::Plugin plugin = config::plugin(review.cluster);
  const Policy policy = config::policy(review.cluster);
  const bool on_cilium = config::dataplane(review.cluster) == config::Dataplane::Cilium;
  if (!review.is_sound(policy_path) || !review.is_sound(dataplane_path)) return;
  if (!is_azure_cni(plugin) && (on_cilium || policy == Policy::Cilium)) {
    review.add("network-policy", on_cilium ? dataplane_path : policy_path,
               fmt::format("Cilium needs the plugin Azure or AzureOverlay, not {}", plugin),
               {both(use_overlay(), on_cilium ? Remedy{} : use(dataplane_path, config::Dataplane::Cilium))});
  } else if (on_cilium && policy != Policy::Cilium) {
    review.add("network-policy", policy_path,
               policy == Policy::None ? "the Cilium dataplane always enforces network policies"
                                      : fmt::format("the Cilium dataplane takes no {} policy", policy),
               {use(policy_path, Policy::Cilium), drop(dataplane_path)});
  } else if (!on_cilium && policy == Policy::Cilium) {
    review.add("network-policy", policy_path, "the Cilium policy needs the Cilium dataplane",
               {use(dataplane_path, config::Dataplane::Cilium), use(policy_path, Policy::Calico)});
  } else if (plugin == config::Plugin::Kubenet && policy == Policy::Azure) {
    review.add("network-policy", policy_path, "Kubenet takes no Azure policy",
               {use(policy_path, Policy::Calico), use_overlay()});
  }
}

void check_windows_network(Review& review, const Machines& pool) {
  const config::Plugin plugin = config::plugin(review.cluster);
  if (!is_azure_cni(plugin)) {
    review.add("windows-network", pool.at("os"),
               fmt::format("a Windows pool needs the plugin Azure or AzureOverlay, not {}", plugin), {use_overlay()});
  } else if (config::dataplane(review.cluster) == config::Dataplane::Cilium) {
    review.add("windows-network", pool.at("os"), "a Windows pool cannot use the Cilium dataplane",
               {both(use(dataplane_path, config::Dataplane::Azure), use(policy_path, config::Policy::Calico))});
  }
}

void check_kubenet(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const auto vnet = config::vnet(cluster);
  if (!vnet) return;
  for (const config::Subnet& subnet : config::subnets(cluster)) {
    const std::string name = fmt::format("kubenet/{}/{}/{}", *vnet->resource_group, *vnet->name, subnet.name);
    if (const config::Cluster* other = review.context.neighbours.claim(cluster, name)) {
      review.add("kubenet-subnet", "spec.network.subnets",
                 fmt::format("the Kubenet cluster {} also uses the subnet {}", other->name, subnet.name),
                 {use_overlay(), advise("give each cluster a subnet of its own")});
    }
  }
}

}  // namespace

void check_plugins(Review& review) {
  if (!review.on_aks || !review.is_sound(plugin_path)) return;
  check_policy(review);
  const config::Plugin plugin = config::plugin(review.cluster);
  if (plugin == config::Plugin::Kubenet) check_kubenet(review);
  if (plugin == config::Plugin::Azure && review.cluster.network.pod_cidr) {
    review.add("pod-range-unused", "spec.network.podCidr",
               "with the plugin Azure, pods take their addresses from the subnet, not from podCidr",
               {drop("spec.network.podCidr"), advise("choose plugin: AzureOverlay")});
  }
  for (const Machines& each : review.machines) {
    if (each.windows) check_windows_network(review, each);
  }
}

}  // namespace azkctl::rules
