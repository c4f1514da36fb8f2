#include "config/consistency.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/marks.h"
#include "base/core/text.h"
#include "config/defaults.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

struct Findings {
  const Cluster& cluster;
  std::vector<core::Diagnostic> diagnostics;

  void add(std::string rule, const std::string& path, std::string message, std::string help = {}) {
    // Which fields apply is unknown while the control plane is.
    if (cluster.source.is_broken(path) ||
        (rule == "wrong-control-plane" && cluster.source.is_lost("spec.controlPlane")))
      return;
    diagnostics.push_back(cluster.source.diagnose(std::move(rule), path, std::move(message), std::move(help)));
  }

  void add_wrong_plane(const std::string& path, std::string_view value, std::string help) {
    add("wrong-control-plane", path, fmt::format("{} does not apply with the {} control plane", value, cluster.plane),
        std::move(help));
  }
};

template <typename Item>
void check_distinct_names(Findings& findings, const std::vector<Item>& items, std::string_view list,
                          std::string_view noun) {
  std::set<std::string> seen;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (seen.insert(core::lower(items[i].name)).second) continue;
    findings.add("duplicate-name", item_path(list, i) + ".name",
                 fmt::format("another {} is also named '{}'", noun, items[i].name), "give each a different name");
  }
}

void check_distinct_texts(Findings& findings, const std::vector<std::string>& texts, std::string_view list,
                          const char* key) {
  std::set<std::string> seen;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!seen.insert(core::lower(texts[i])).second)
      findings.add("duplicate-name", item_path(list, i) + key, "this value is listed twice", "remove one of the two");
  }
}

void check_subnet_reference(Findings& findings, const std::optional<std::string>& wanted, const std::string& path) {
  if (!wanted || findings.cluster.source.is_broken("spec.network.subnets")) return;
  if (std::ranges::contains(findings.cluster.network.subnets, *wanted, &Subnet::name)) return;
  std::vector<std::string> names;
  for (const Subnet& each : subnets(findings.cluster)) names.push_back(each.name);
  if (std::ranges::contains(names, *wanted)) return;
  names.resize(std::min<std::size_t>(names.size(), 10));
  findings.add("unknown-subnet", path, fmt::format("network.subnets has no subnet '{}'", *wanted),
               names.empty() ? "list it under network.subnets" : fmt::format("use {}", fmt::join(names, " or ")));
}

void check_vnet(Findings& findings) {
  const Network& network = findings.cluster.network;
  if (findings.cluster.source.is_broken("spec.network.vnet")) return;
  const Vnet written = network.vnet.value_or(Vnet{});
  if (written.existing) {
    if (!written.name) findings.add("missing-key", "spec.network.vnet.name", "an existing VNet needs 'name'");
    if (network.subnets.empty()) {
      findings.add("missing-key", "spec.network.subnets", "an existing VNet needs 'subnets'",
                   "name a subnet that exists, or give a subnet a cidr so that azkctl creates it");
    }
    if (written.cidr)
      findings.add("conflicting-keys", "spec.network.vnet.cidr", "azkctl never changes the range of an existing VNet",
                   "remove either cidr or existing");
    return;
  }
  if (network.vnet && findings.cluster.plane == Plane::Hosted) {
    findings.add_wrong_plane("spec.network.vnet", "a new VNet",
                             "remove vnet to use the management cluster's VNet, or write existing: true and name a "
                             "VNet that is peered with it");
    return;
  }
  for (const auto& [key, value] :
       {std::pair{"resourceGroup", written.resource_group}, {"routeTable", written.route_table}}) {
    if (!value) continue;
    findings.add("conflicting-keys", fmt::format("spec.network.vnet.{}", key),
                 fmt::format("{} is only for an existing VNet", key), "add existing: true, or remove it");
  }
  for (std::size_t i = 0; i < network.subnets.size() && findings.cluster.plane != Plane::Hosted; ++i) {
    if (network.subnets[i].cidr) continue;
    findings.add("missing-key", item_path("spec.network.subnets", i) + ".cidr", "a subnet of a new VNet needs 'cidr'",
                 "give the subnet a range, or write existing: true for the VNet");
  }
}

void check_plugin(Findings& findings) {
  const Cluster& cluster = findings.cluster;
  const Plugin kind = plugin(cluster);
  const bool aks = cluster.plane == Plane::Aks;
  if (kind != Plugin::None && aks == (kind == Plugin::Calico)) {
    findings.add_wrong_plane("spec.network.plugin", format_as(kind),
                             aks ? "for Calico's network policies write policy: Calico" : "use Calico or None");
  }
}

void check_outbound(Findings& findings) {
  const Cluster& cluster = findings.cluster;
  if (cluster.source.is_broken("spec.network")) return;
  const Outbound& outbound = cluster.network.outbound;
  const OutboundType type = outbound_type(cluster);
  const bool all_existing =
      !cluster.network.subnets.empty() &&
      std::ranges::none_of(cluster.network.subnets, [](const Subnet& each) { return each.cidr.has_value(); });
  if (outbound.ports_per_node.value_or(0) != 0 && type != OutboundType::LoadBalancer) {
    findings.add("conflicting-keys", "spec.network.outbound.portsPerNode",
                 fmt::format("portsPerNode does not apply to {}", type), "remove it");
  }
  const bool has_own = !outbound.addresses.empty();
  if ((outbound_ips(cluster) != 1 || has_own) &&
      (type == OutboundType::UserDefinedRouting || (type == OutboundType::NatGateway && all_existing))) {
    const std::string key = has_own ? "addresses" : "ips";
    findings.add("conflicting-keys", "spec.network.outbound." + key,
                 "the egress addresses come from the existing network", "remove " + key);
  } else if (has_own && outbound.ips) {
    findings.add("conflicting-keys", "spec.network.outbound.ips", "addresses and ips cannot both be set",
                 "remove one of the two");
  }
  check_distinct_texts(findings, outbound.addresses, "spec.network.outbound.addresses", "");
}

// azkctl never writes to a VNet or a subnet that the file lists as existing.
void check_existing_network(Findings& findings) {
  const Network& network = findings.cluster.network;
  const auto refuse = [&](const std::string& path, std::string_view what) {
    findings.add("conflicting-keys", path, fmt::format("azkctl never changes an existing {}", what),
                 fmt::format("remove this key, and ask the {}'s owner to set it", what));
  };
  if (network.vnet && network.vnet->existing) {
    if (!network.vnet->dns_servers.empty()) refuse("spec.network.vnet.dnsServers", "VNet");
    if (network.vnet->ipv6_cidr) refuse("spec.network.vnet.ipv6Cidr", "VNet");
    if (!network.peerings.empty()) refuse("spec.network.peerings", "VNet");
  }
  for (std::size_t i = 0; i < network.subnets.size(); ++i) {
    const Subnet& subnet = network.subnets[i];
    const std::string path = item_path("spec.network.subnets", i);
    if (subnet.cidr || findings.cluster.source.is_broken(path)) continue;
    if (subnet.ipv6_cidr) refuse(path + ".ipv6Cidr", "subnet");
    if (subnet.route_table) refuse(path + ".routeTable", "subnet");
    if (subnet.security_group) refuse(path + ".securityGroup", "subnet");
  }
}

void check_peerings(Findings& findings) {
  const Network& network = findings.cluster.network;
  std::vector<std::string> hubs;
  bool has_gateway = false;
  for (const Peering& peering : network.peerings) {
    if (peering.use_remote_gateways && std::exchange(has_gateway, true)) {
      findings.add("conflicting-keys", item_path("spec.network.peerings", hubs.size()) + ".useRemoteGateways",
                   "a VNet can use the gateways of only one peering", "keep useRemoteGateways on one peering only");
    }
    hubs.push_back(peering.vnet);
  }
  check_distinct_names(findings, network.peerings, "spec.network.peerings", "peering");
  check_distinct_texts(findings, hubs, "spec.network.peerings", ".vnet");
}

void check_distinct_zones(Findings& findings, const std::vector<int>& zones, const std::string& path) {
  if (std::set(zones.begin(), zones.end()).size() == zones.size()) return;
  findings.add("duplicate-name", path, "a zone is listed twice", "list each zone once");
}

void check_pool(Findings& findings, const NodePool& pool, const std::string& path) {
  check_subnet_reference(findings, pool.subnet, path + ".subnet");
  check_subnet_reference(findings, pool.pod_subnet, path + ".podSubnet");
  const bool aks = findings.cluster.plane == Plane::Aks;
  if (!aks && pool.os == Os::Windows) findings.add_wrong_plane(path + ".os", "Windows", "use os: Linux, or AKS");
  if (const auto type = pool.os_disk.type; aks && type && type != DiskType::Managed && type != DiskType::Ephemeral) {
    findings.add_wrong_plane(path + ".osDisk.type", format_as(*type), "use Managed: AKS picks the disk's SKU");
  }
  const std::string name = core::lower(pool.name);
  if ((name == control_plane_pool && !aks) || (name == bastion_pool && findings.cluster.bastion))
    findings.add("duplicate-name", path + ".name", fmt::format("this name is reserved for the {} machines", name),
                 "give the pool another name");
  if (pool.zones) check_distinct_zones(findings, *pool.zones, path + ".zones");
}

void check_tags(Findings& findings, const TextMap& tags, const std::string& owner) {
  std::set<std::string> seen;
  for (const auto& [key, value] : tags) {
    const std::string path = fmt::format("{}.tags.{}", owner, key);
    if (core::lower(key).starts_with(marks::tag_prefix)) {
      findings.add("reserved-tag", path, "tags that start with 'azkctl-' record what azkctl owns", "use another name");
    } else if (!seen.insert(core::lower(key)).second) {
      findings.add("duplicate-name", path,
                   fmt::format("the tag '{}' differs from another only in letter case, which Azure ignores", key),
                   "remove one of the two");
    }
  }
}

void check_aks_settings(Findings& findings) {
  const Aks& aks = findings.cluster.control_plane.aks;
  if (aks.vnet_integration)
    check_subnet_reference(findings, aks.vnet_integration->subnet, "spec.controlPlane.aks.vnetIntegration.subnet");
  if (!aks.flux) return;
  constexpr auto sources = "spec.controlPlane.aks.flux.sources";
  check_distinct_names(findings, aks.flux->sources, sources, "source");
  for (std::size_t i = 0; i < aks.flux->sources.size(); ++i) {
    if (aks.flux->sources[i].branch && aks.flux->sources[i].tag)
      findings.add("conflicting-keys", item_path(sources, i) + ".tag", "a Flux source cannot have both branch and tag",
                   "remove one of the two");
  }
}

void check_plane_settings(Findings& findings, const PlaneSettings& settings, const std::string& path) {
  if (settings.oidc && settings.entra)
    findings.add("conflicting-keys", path + ".entra", "oidc and entra cannot both be set", "remove one of the two");
  for (const auto& [name, file] : settings.files) {
    if (name.empty() || name.starts_with('.') || name.size() > 200 ||
        core::lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != std::string::npos)
      findings.add("bad-value", key_path(path + ".files", name), fmt::format("'{}' is not the name of a file", name),
                   "write NAME: PATH, with a name of letters, digits, '.', '-' and '_', as policy.yaml");
  }
}

void check_machine_settings(Findings& findings) {
  const Cluster& cluster = findings.cluster;
  std::vector<std::string> registries;
  registries.reserve(cluster.machines.registry_logins.size());
  for (const RegistryLogin& login : cluster.machines.registry_logins) registries.push_back(login.registry);
  check_distinct_texts(findings, registries, "spec.machines.registryLogins", ".registry");
  if (const auto& proxy = cluster.machines.http_proxy; proxy && proxy->http.empty() && proxy->https.empty() &&
                                                       !cluster.source.is_written("spec.machines.httpProxy.http") &&
                                                       !cluster.source.is_written("spec.machines.httpProxy.https"))
    findings.add("missing-key", "spec.machines.httpProxy", "a proxy needs 'http' or 'https'");
  if (!cluster.backup.enabled && cluster.backup.container)
    findings.add("conflicting-keys", "spec.backup.container", "container has no effect with enabled: false",
                 "remove either container or enabled: false");
}

void check_mirrors(Findings& findings) {
  const auto check = [&](const char* path, const std::optional<std::string>& value,
                         Result<> (*judge)(std::string_view)) {
    if (const Result<> verdict = value ? judge(*value) : Result<>(); !verdict)
      findings.add("bad-value", path, verdict.error().message, verdict.error().help);
  };
  check("spec.mirrors.packages", findings.cluster.mirrors.packages, check_package_mirror);
  check("spec.mirrors.images", findings.cluster.mirrors.images, check_image_mirror);
}

void check_scope(Findings& findings, const Scope& scope, const std::string& path) {
  const Cluster& cluster = findings.cluster;
  for (const ScopeKind kind : {ScopeKind::NodeResourceGroup, ScopeKind::Cluster}) {
    if (cluster.plane != Plane::Aks && scope == Scope(kind))
      findings.add_wrong_plane(path, format_as(kind), "use ResourceGroup");
  }
  if (cluster.plane == Plane::Aks && scope == Scope(ScopeKind::VNet) && !vnet(cluster) &&
      !cluster.source.is_broken("spec.network")) {
    findings.add("conflicting-keys", path, "the cluster has no network.vnet",
                 "use NodeResourceGroup, which holds the VNet that AKS manages");
  }
}

void check_role_assignments(Findings& findings) {
  for (std::size_t i = 0; i < findings.cluster.role_assignments.size(); ++i) {
    const RoleAssignment& assignment = findings.cluster.role_assignments[i];
    const std::string path = item_path("spec.roleAssignments", i);
    check_scope(findings, assignment.scope, path + ".scope");
    if (!assignment.identity && !assignment.principal) {
      findings.add("missing-key", path, "a role assignment needs 'identity' or 'principal'",
                   "write identity: Cluster or Kubelet, or an object id as principal");
    } else if (assignment.identity && (assignment.principal || assignment.principal_type)) {
      findings.add("conflicting-keys", path + (assignment.principal ? ".principal" : ".principalType"),
                   "identity cannot be combined with principal or principalType", "keep either identity or principal");
    }
  }
}

void check_workload_identities(Findings& findings, const std::vector<WorkloadIdentity>& workloads) {
  check_distinct_names(findings, workloads, "spec.workloadIdentities", "workload");
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const std::string path = item_path("spec.workloadIdentities", i) + ".roles";
    for (std::size_t j = 0; j < workloads[i].roles.size(); ++j)
      check_scope(findings, workloads[i].roles[j].scope, item_path(path, j) + ".scope");
  }
}

}  // namespace

std::vector<core::Diagnostic> check_consistency(const Cluster& cluster) {
  Findings findings{cluster};
  if (cluster.node_pools.empty()) findings.add("missing-key", "spec.nodePools", "a cluster needs at least one pool");
  check_distinct_names(findings, cluster.node_pools, "spec.nodePools", "pool");
  check_distinct_names(findings, cluster.network.subnets, "spec.network.subnets", "subnet");
  check_distinct_names(findings, cluster.addons, "spec.addons", "add-on");
  check_vnet(findings);
  check_plugin(findings);
  check_outbound(findings);
  check_existing_network(findings);
  check_peerings(findings);
  check_tags(findings, cluster.tags, "spec");
  check_aks_settings(findings);
  check_role_assignments(findings);
  if (cluster.workload_identities) check_workload_identities(findings, *cluster.workload_identities);
  check_mirrors(findings);
  check_machine_settings(findings);
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    check_pool(findings, cluster.node_pools[i], item_path("spec.nodePools", i));
    check_tags(findings, cluster.node_pools[i].tags, item_path("spec.nodePools", i));
  }
  if (const auto& kubeadm = cluster.control_plane.kubeadm) {
    check_subnet_reference(findings, kubeadm->subnet, "spec.controlPlane.kubeadm.subnet");
    check_distinct_zones(findings, kubeadm->zones, "spec.controlPlane.kubeadm.zones");
    check_plane_settings(findings, kubeadm->settings, "spec.controlPlane.kubeadm");
  }
  if (const auto& hosted = cluster.control_plane.hosted)
    check_plane_settings(findings, hosted->settings, "spec.controlPlane.hosted");
  if (cluster.bastion) check_subnet_reference(findings, cluster.bastion->subnet, "spec.bastion.subnet");
  return std::move(findings.diagnostics);
}

// The messages do not quote the value, which may hold a password.
Result<> check_package_mirror(std::string_view url) {
  const bool is_one_word = std::ranges::all_of(url, [](char c) { return c > ' ' && c < '\x7F' && c != '#'; });
  if (!is_one_word || !(url.starts_with("https://") || url.starts_with("http://")))
    return fail("mirrors.packages must be an http or https URL without spaces or '#'",
                "write it as https://mirror.example/k8s");
  if (core::split(url, '/')[2].contains('@'))
    return fail("mirrors.packages contains a login, which every machine's customData would show",
                "use a mirror that needs no login");
  return {};
}

Result<> check_image_mirror(std::string_view host) {
  if (is_host(host)) return {};
  return fail("mirrors.images must be a host, with or without a port", "write it as registry.example:5000");
}

}  // namespace azkctl::config
