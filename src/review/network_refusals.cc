// What is refused of a change to a cluster's network. The providers send it all in one request. The rules are from
// learn.microsoft.com/azure/aks/: update-azure-cni, use-network-policies, azure-cni-overlay-pod-expand and
// egress-outboundtype.
#include <fmt/format.h>

#include "base/core/text.h"
#include "config/about.h"
#include "config/defaults.h"
#include "review/refusals.h"

namespace azkctl::review {
namespace {

using config::Plugin;
using config::Policy;

class NetworkChange {
 public:
  NetworkChange(const ClusterPair& cluster, Refusals& refusals)
      : cluster_(cluster), before_(*cluster.before), after_(*cluster.after), refusals_(refusals) {}

  void check() {
    if (changes("plugin", "networkPlugin", config::plugin)) {
      check_plugin();
    } else if (changes("podCidr", "podCidr", config::pod_cidr)) {
      check_pod_range();
    }
    if (changes("dataplane", "networkDataplane", config::dataplane)) check_dataplane();
    if (changes("policy", "networkPolicy", config::policy) && has_engine(before_) && has_engine(after_))
      refuse("policy", "AKS does not go from one network policy engine straight to the other",
             "apply once without a policy, and then with the new policy");
    if (changes("outbound.type", "outboundType", config::outbound_type)) check_outbound();
  }

 private:
  bool knows(const std::string& key) const {
    return !before_.source.is_broken("spec.network." + key) && !after_.source.is_broken("spec.network." + key);
  }

  // `field` starts the names in Azure's profile. Where azapi's body lacks one, a default would only be a guess.
  bool changes(const std::string& key, const std::string& field, auto value_of) const {
    const auto is_written = [&](const Difference& each) {
      return each.pointer.starts_with("/properties/networkProfile/" + field) &&
             (cluster_.is_azurerm() || (!is_unset(each.from) && !is_unset(each.to)) || each.pointer.ends_with("Mode"));
    };
    return knows(key) && value_of(before_) != value_of(after_) && std::ranges::any_of(cluster_.differences, is_written);
  }

  static bool has_cilium(const config::Cluster& side) { return config::dataplane(side) == config::Dataplane::Cilium; }
  static bool has_engine(const config::Cluster& side) {
    return config::policy(side) == Policy::Azure || config::policy(side) == Policy::Calico;
  }

  // Terraform deletes a pool's resource before it updates the cluster's.
  bool has_windows() const {
    return std::ranges::any_of(cluster_.pools, [](const PoolPair& each) {
      return each.before && each.after && config::os(*each.before->pool) == config::Os::Windows;
    });
  }

  void refuse(const std::string& key, std::string message, std::string_view help = config::second_cluster) {
    refusals_.add(after_, "network-change", "spec.network." + key, std::move(message), std::string(help));
  }

  void check_plugin() {
    if (config::plugin(after_) != Plugin::AzureOverlay || config::plugin(before_) == Plugin::None) {
      refuse("plugin", "AKS changes the network plugin only from kubenet or Azure CNI to Azure CNI Overlay");
    } else if (config::has_pod_subnets(before_)) {
      refuse("plugin", "AKS does not move a cluster with pod subnets to the overlay");
    } else if (knows("policy") && (has_engine(before_) || has_engine(after_))) {
      refuse(
          "plugin", "AKS moves a cluster to the overlay only while it has no network policy engine",
          "turn the policy off with `az aks update --network-policy none` first, as azurerm would replace the cluster");
    } else if (!has_cilium(before_) && has_cilium(after_)) {
      refuse("plugin", "AKS does not take the overlay and the Cilium data plane in one request",
             "apply the overlay first, and then Cilium");
    } else if (config::plugin(before_) == Plugin::Kubenet && after_.network.vnet &&
               open_text(argument_at(cluster_.new_resource->written, "identity.type")) == "SystemAssigned") {
      refuse("plugin", "AKS needs a user-assigned identity to remove kubenet's routes from your subnet",
             "give the cluster a user-assigned identity first");
    }
  }

  void check_pod_range() {
    const std::optional<core::Cidr> from = config::pod_cidr(before_);
    if (!from || config::plugin(after_) != Plugin::AzureOverlay || has_windows()) {
      refuse("podCidr", "AKS changes the pods' range only with the overlay, and only without Windows pools");
    } else if (!config::pod_cidr(after_)->contains(*from)) {
      refuse("podCidr", fmt::format("a new range for the pods must hold all of {}", *from), "widen the old range");
    }
  }

  void check_dataplane() {
    if (has_cilium(before_)) {
      refuse("dataplane", "AKS cannot move a cluster away from the Cilium data plane");
    } else if (config::provisions_nodes(before_)) {
      refuse("dataplane", "AKS does not move to Cilium with node auto-provisioning",
             "turn node auto-provisioning off first");
    }
  }

  void check_outbound() {
    if (config::provisions_nodes(before_)) {
      refuse("outbound.type", "AKS cannot change the outbound type of a cluster with node auto-provisioning",
             "turn node auto-provisioning off first");
    } else if (!before_.network.vnet && config::outbound_type(before_) == config::OutboundType::NatGateway) {
      refuse("outbound.type", "AKS cannot change the outbound type of a cluster that uses AKS's own NAT gateway");
    }
  }

  const ClusterPair& cluster_;
  const config::Cluster& before_;
  const config::Cluster& after_;
  Refusals& refusals_;
};

// Those that the plan deletes, or takes a range from. By their ids, each with what would be done to it.
std::map<std::string, std::string, core::LessIgnoringCase> disturbed_subnets(
    const convert::Shown& plan, const std::set<std::string_view>& deleted) {
  std::map<std::string_view, const hcl::Value*> new_ranges;
  for (const convert::Instance& each : plan.after.instances)
    new_ranges[each.address] = &each.written["address_prefixes"];
  std::map<std::string, std::string, core::LessIgnoringCase> subnets;
  for (const convert::Instance& each : plan.before.instances) {
    const std::string& id = each.written["id"].text;
    if (each.type != "azurerm_subnet" || each.is_data || id.empty()) continue;
    const auto goes = [&](const hcl::Value& range) {
      const hcl::Value& ranges = *new_ranges.at(each.address);
      return ranges.first_unknown() == nullptr && !std::ranges::contains(ranges.items(), range.text, &hcl::Value::text);
    };
    if (deleted.contains(each.address)) {
      subnets[id] = each.address + " would be deleted";
    } else if (new_ranges.contains(each.address) &&
               std::ranges::any_of(each.written["address_prefixes"].items(), goes)) {
      subnets[id] = each.address + " would get another range";
    }
  }
  return subnets;
}

}  // namespace

void check_network_change(const ClusterPair& cluster, Refusals& refusals) {
  if (cluster.is_updated()) NetworkChange(cluster, refusals).check();
}

// Terraform deletes the subnet before it updates what was in it, and Azure neither deletes a subnet that holds a
// machine nor changes its range: learn.microsoft.com/azure/virtual-network/virtual-network-manage-subnet.
void check_subnets_in_use(const convert::Shown& plan, std::span<const ClusterPair> clusters, Refusals& refusals) {
  std::set<std::string_view> deleted;
  for (const convert::ResourceChange& each : plan.changes) {
    if (each.action == convert::Action::Delete || each.action == convert::Action::DeleteThenCreate)
      deleted.insert(each.address);
  }
  const auto subnets = disturbed_subnets(plan, deleted);
  for (const ClusterPair& cluster : clusters | std::views::filter(&ClusterPair::stays)) {
    for (const PoolPair& pool : cluster.pools) {
      if (!pool.before || !pool.after || deleted.contains(pool.planned.address)) continue;
      for (const char* argument : {"vnet_subnet_id", "pod_subnet_id"}) {
        const auto subnet = subnets.find(pool.before->arguments[argument].text);
        if (subnet == subnets.end()) continue;
        refusals.add(*pool.after, "subnet-in-use",
                     fmt::format("{} while the pool {} is still in it", subnet->second, pool.change.name),
                     "add the new subnet beside the old one and move the pool; remove the old subnet in a later apply");
      }
    }
  }
}

}  // namespace azkctl::review
