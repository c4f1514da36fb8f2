#include "lifecycle/node_group_data.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "engine/ownership.h"
#include "lifecycle/power.h"

namespace azkctl::lifecycle {
namespace {

// Each is followed by "-" and the cluster's name.
constexpr auto add_on_identities =
    config::words("aciconnectorlinux", "applicationloadbalancer", "azurekeyvaultsecretsprovider", "azurepolicy",
                  "httpapplicationrouting", "ingressapplicationgateway", "omsagent", "webapprouting");

bool is_aks_identity(const std::string& name, const std::string& cluster) {
  const auto is_it = [&](std::string_view add_on) { return name == fmt::format("{}-{}", add_on, cluster); };
  return name == cluster + "-agentpool" || (name.starts_with("ext-") && name.ends_with("-" + cluster)) ||
         std::ranges::any_of(add_on_identities, is_it);
}

// By its name, or by a tag that only its own kind has. The group's tags tell nothing: a policy may copy them onto all.
bool is_made_by_aks(const ResourceId& id, const Json& body, const ResourceId& cluster, const Json& cluster_body) {
  const std::string name = core::lower(id.name());
  const auto has_tag = [&](const char* key) { return engine::tags_of(body, engine::Mark::TopTags).contains(key); };
  const auto is_network = [&](std::string_view type) { return id.is_a(fmt::format("Microsoft.Network/{}", type)); };
  const bool is_of_a_node = has_tag("aks-managed-poolName") || has_tag("karpenter.azure.com_cluster");
  if (id.is_a(types::scale_set) || id.is_a(types::availability_set) || id.is_a(types::vm)) return is_of_a_node;
  if (id.is_a(types::identity)) return is_aks_identity(name, core::lower(cluster.name()));
  if (id.is_a(types::public_ip))
    return has_tag("aks-managed-type") || has_tag("k8s-azure-service") || name.ends_with("-appgwpip");
  if (id.is_a(types::load_balancer))
    return name == "kubernetes" || name == "kubernetes-internal" || name == "kube-apiserver";
  if (id.is_a(types::nic))
    return is_of_a_node || name.starts_with("kube-apiserver.nic.") ||
           (name.starts_with("pls-") && name.contains(".nic."));
  if (id.is_a(types::private_dns_zone)) return name.ends_with(".azmk8s.io");
  if (is_network("privateEndpoints")) return name == "kube-apiserver";
  if (is_network("privateLinkServices")) return has_tag("k8s-azure-owner-service");
  if (is_network("applicationGateways")) {
    return id == ResourceId(core::text_at(
                     cluster_body,
                     "/properties/addonProfiles/ingressApplicationGateway/config/effectiveApplicationGatewayId"));
  }
  if (id.is_a(types::vnet)) return name.starts_with("aks-vnet-");
  if (id.is_a(types::nat_gateway)) return name.starts_with("aks-nat-");
  return (id.is_a(types::security_group) || id.is_a(types::route_table)) &&
         (name.starts_with("aks-agentpool-") || name.starts_with("aks-appgateway-"));
}

std::string described_in_group(const ResourceId& id) {
  if (id.is_a(types::snapshot)) return "the snapshot " + id.name();
  if (id.is_a(types::storage_account)) return "the storage account " + id.name();
  return fmt::format("{} ({})", id.name(), id.type());
}

// So a parent comes before its children.
engine::State by_id(const std::vector<core::Document>& listed) {
  engine::State bodies;
  for (const core::Document& item : listed) bodies[ResourceId(core::text_at(*item, "/id"))] = item;
  return bodies;
}

// `machines` are AKS's own.
Result<engine::Effects> disk_losses(const std::vector<core::Document>& disks, const std::set<ResourceId>& machines,
                                    ClusterApi& api) {
  engine::Effects effects;
  if (disks.empty()) return effects;
  const auto policies = reclaim_policies(api);
  if (!policies && policies.error().code == core::codes::interrupted) return std::unexpected(policies.error());
  for (const core::Document& disk : disks) {
    const ResourceId id(core::text_at(*disk, "/id"));
    const bool is_a_nodes = !core::text_at(*disk, "/properties/osType").empty() &&
                            machines.contains(ResourceId(core::text_at(*disk, "/managedBy")));
    if (is_a_nodes) continue;
    const std::string policy = policies && policies->contains(id) ? policies->at(id) : "";
    if (policy == "Delete") {
      effects.push_back({engine::Harm::Cluster, "the disk " + id.name(), id});
    } else {
      effects.push_back({engine::Harm::Data,
                         fmt::format("the disk {} ({})", id.name(), why_retained(policies.has_value(), policy)), id});
    }
  }
  return effects;
}

}  // namespace

Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api) {
  const kube::Client client = TRY(api.client());
  const Json volumes = TRY(client.list("/api/v1/persistentvolumes"));
  std::map<ResourceId, std::string> policies;
  for (const Json& volume : volumes) {
    for (const char* pointer : {"/spec/csi/volumeHandle", "/spec/azureDisk/diskURI"}) {
      std::string& policy = policies[ResourceId(core::text_at(volume, pointer))];
      if (policy != "Retain") policy = core::text_at(volume, "/spec/persistentVolumeReclaimPolicy");
    }
  }
  return policies;
}

std::string_view why_retained(bool asked, const std::string& policy) {
  if (!asked) return "Kubernetes cannot be asked about it";
  return policy.empty() ? "no volume has it" : "its volume is retained";
}

Result<engine::Effects> node_group_losses(const Session& session, const ResourceId& cluster, const Json& body,
                                          ClusterApi& api, const std::set<ResourceId>& deleted_first) {
  const ResourceId group =
      cluster.subscription().child(types::group, core::text_at(body, "/properties/nodeResourceGroup"));
  // From Compute itself: the group's own list may lag behind a new disk.
  const auto disks = session.arm.list(arm::list_path(group, types::disk));
  if (!disks && disks.error().code == "AuthorizationFailed") {
    return engine::Effects{{.harm = engine::Harm::Data,
                            .what = "whatever this login may not see in " + group.name(),
                            .remedy = "get the right to read that group"}};
  }
  if (!disks) return std::unexpected(disks.error());

  engine::Effects effects;
  std::set<ResourceId> made;
  const engine::State contents = by_id(TRY(session.arm.list(arm::contents_path(group))));
  for (const auto& [id, item] : contents) {
    if (made.contains(id.parent()) || is_made_by_aks(id, *item, cluster, body)) {
      made.insert(id);
    } else if (!id.is_a(types::disk)) {
      effects.push_back({engine::Harm::Foreign, described_in_group(id), id});
    }
  }
  effects.append_range(TRY(disk_losses(*disks, made, api)));
  std::erase_if(effects, [&](const engine::Effect& effect) { return deleted_first.contains(effect.id); });
  for (engine::Effect& effect : effects) {
    effect.remedy = fmt::format("Azure deletes {} with the cluster, so move them to another group", group.name());
    if (is_stopped(body) && effect.id.is_a(types::disk))
      effect.remedy += " (after `azkctl start`, Kubernetes can tell which disks are disposable)";
  }
  return effects;
}

}  // namespace azkctl::lifecycle
