#include "local/azure/aks/network_changes.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "local/azure/aks/agent_pool.h"
#include "local/azure/aks/automatic.h"
#include "local/azure/aks/cluster_network.h"

namespace azkctl::local::azure {
namespace {

struct NetworkChange {
  const Store& store;
  const Draft& draft;
  std::vector<core::Document> pools;

  std::string from(const std::string& key) const {
    return core::text_at(draft.before, "/properties/networkProfile/" + key);
  }
  std::string to(const std::string& key) const {
    return core::text_at(draft.body, "/properties/networkProfile/" + key);
  }
  bool changes(const std::string& key) const { return from(key) != to(key); }
  bool has_windows() const { return std::ranges::any_of(pools, is_windows_pool); }
  bool has_own_subnet() const { return !own_subnet_of(store, draft).empty(); }
};

std::unexpected<Refusal> refuse_change(std::string message) {
  return refuse("PropertyChangeNotAllowed", std::move(message));
}

bool is_policy_engine(std::string_view policy) { return policy == "azure" || policy == "calico"; }

// https://learn.microsoft.com/azure/aks/update-azure-cni
Answer<> check_overlay_migration(const NetworkChange& change) {
  if (!change.changes("networkPlugin") && !change.changes("networkPluginMode")) return {};
  if (change.from("networkPlugin") == "none" || change.to("networkPluginMode") != "overlay")
    return refuse_change("The network plugin changes only from kubenet or Azure CNI, and only to Azure CNI Overlay.");
  if (change.to("networkDataplane") == "cilium" && change.changes("networkDataplane"))
    return refuse_change("The overlay and the Cilium dataplane cannot come in one operation.");
  if (is_policy_engine(change.from("networkPolicy")) || is_policy_engine(change.to("networkPolicy")))
    return refuse_change("Set networkPolicy to none in an operation of its own, before the change to the overlay.");
  const auto has_pod_subnet = [](const auto& pool) { return !core::text_at(*pool, "/properties/podSubnetID").empty(); };
  if (std::ranges::any_of(change.pools, has_pod_subnet))
    return refuse_change("A cluster with pod subnets cannot change to the overlay.");
  // On a network of AKS's own, the Azure CLI's test_aks_kubenet_to_cni_overlay_migration does without.
  if (change.from("networkPlugin") == "kubenet" && change.has_own_subnet() &&
      core::text_at(change.draft.body, "/identity/type") != "UserAssigned")
    return refuse("BadRequest", "To take kubenet's route table from your subnet, AKS needs a user-assigned identity.");
  if (!change.changes("podCidr")) return {};
  const core::Cidr pods = *core::parse_cidr(change.to("podCidr"));
  for (const Json& prefix : address_space_of(change.store, change.draft)) {
    if (const auto range = core::parse_cidr(core::text_at(prefix, "")); range && range->overlaps(pods))
      return refuse("PodCidrOverlapExistingSubnetsCidr",
                    fmt::format("podCidr {} overlaps the network {}.", pods, *range));
  }
  return {};
}

// The same page. It describes no change back from Cilium.
Answer<> check_dataplane_change(const NetworkChange& change) {
  const bool had_cilium = change.from("networkDataplane") == "cilium";
  if (had_cilium == (change.to("networkDataplane") == "cilium")) return {};
  if (had_cilium) return refuse_change("A cluster keeps the Cilium dataplane.");
  if (change.has_windows()) return refuse_change("A cluster with Windows pools cannot change to Cilium.");
  if (provisions_nodes(change.draft.before))
    return refuse_change("Turn off node auto-provisioning before the change to Cilium.");
  return {};
}

// https://learn.microsoft.com/azure/aks/use-network-policies#change-cluster-network-policy
Answer<> check_policy_change(const NetworkChange& change) {
  if (change.changes("networkPolicy") && is_policy_engine(change.from("networkPolicy")) &&
      is_policy_engine(change.to("networkPolicy")))
    return refuse_change("networkPolicy changes between azure and calico only by way of none.");
  return {};
}

// https://learn.microsoft.com/azure/aks/azure-cni-overlay-pod-expand. The change to the overlay may bring any range.
Answer<> check_pod_range_change(const NetworkChange& change) {
  if (!change.changes("podCidr") || change.changes("networkPluginMode")) return {};
  if (change.from("networkPluginMode") != "overlay" || change.has_windows())
    return refuse_change("podCidr changes only with Azure CNI Overlay, and only without Windows pools.");
  const core::Cidr pods = *core::parse_cidr(change.to("podCidr"));
  if (!pods.contains(*core::parse_cidr(change.from("podCidr"))))
    return refuse_change(fmt::format("podCidr changes only to a range that contains {}.", change.from("podCidr")));
  return {};
}

// The two tables of
// https://learn.microsoft.com/azure/aks/egress-outboundtype#update-outboundtype-after-cluster-creation
Answer<> check_outbound_change(const NetworkChange& change) {
  if (!change.changes("outboundType")) return {};
  // https://learn.microsoft.com/azure/aks/node-auto-provisioning#limitations-and-unsupported-features
  if (provisions_nodes(change.draft.before))
    return refuse_change("With node auto-provisioning, the outbound type stays.");
  const std::string from = change.from("outboundType");
  const std::string to = change.to("outboundType");
  const bool is_listed = change.has_own_subnet()
                             ? to != "managedNATGateway"
                             : to == "none" || to == "managedNATGateway" || (to == "loadBalancer" && from == "none");
  if (is_listed) return {};
  return refuse_change(fmt::format("In this network, the outbound type cannot change from {} to {}.", from, to));
}

}  // namespace

Answer<> shape_network_change(const Store& store, const Draft& draft) {
  const NetworkChange change{.store = store, .draft = draft, .pools = store.below(draft.id.text, pool_type)};
  for (const auto check : {check_overlay_migration, check_dataplane_change, check_policy_change, check_pod_range_change,
                           check_outbound_change})
    TRY(check(change));
  if (change.changes("outboundType"))
    core::put(draft.body, egress_changes_pointer, core::integer_at(draft.before, egress_changes_pointer) + 1);
  return {};
}

}  // namespace azkctl::local::azure
