// The values that a new cluster gets, written or not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/cluster.h"

namespace azkctl::config {

// Outside AKS these machines are named as a pool's are, so no pool may have their names.
inline constexpr std::string_view control_plane_pool = "control-plane";
inline constexpr std::string_view bastion_pool = "bastion";

bool is_private(const Cluster& cluster);
std::string ssh_user(const Cluster& cluster);

// Outside AKS, where no cloud offers a default: the newest minor that the built-in charts, the operator and the mirror
// of packages all have.
core::Version kubeadm_version(const Cluster& cluster);
core::Version newest_tenant(Operator kind);

// Those of a kubeadm or a hosted control plane; none for AKS.
const PlaneSettings& plane_settings(const Cluster& cluster);

bool has_backups(const Cluster& cluster);

std::string dns_prefix(const Cluster& cluster);
std::string node_resource_group(const Cluster& cluster);

// With its name, group and, unless it exists, range filled in. None when AKS manages the network or the cluster
// lives in its management cluster's.
std::optional<Vnet> vnet(const Cluster& cluster);
std::vector<Subnet> subnets(const Cluster& cluster);

Plugin plugin(const Cluster& cluster);
Policy policy(const Cluster& cluster);
Dataplane dataplane(const Cluster& cluster);
OutboundType outbound_type(const Cluster& cluster);
int outbound_ips(const Cluster& cluster);
bool has_pod_subnets(const Cluster& cluster);

// `privateDnsZone`, unless it is System or None.
std::optional<std::string> own_dns_zone(const Cluster& cluster);

// None when pods take their addresses from the subnet, or from a plugin of the user's own.
std::optional<core::Cidr> pod_cidr(const Cluster& cluster);
core::Cidr service_cidr(const Cluster& cluster);
core::Ipv4 dns_service_ip(const Cluster& cluster);

// `pool` is an element of `cluster.node_pools`.
Mode mode(const Cluster& cluster, const NodePool& pool);
int max_pods(const Cluster& cluster, const NodePool& pool);
std::optional<Subnet> subnet(const Cluster& cluster, const NodePool& pool);
int initial_count(const NodePool& pool);
Os os(const NodePool& pool);

// None on Spot, unless written.
std::optional<Surge> max_surge(const NodePool& pool);

// Whether node auto-provisioning (Karpenter) is on, as in every AKS Automatic cluster.
bool provisions_nodes(const Cluster& cluster);

// Only those defaults that a request for AKS spells out, in place of the written values. The rest are left to Azure.
Cluster sent_defaults(const Cluster& cluster);
NodePool sent_defaults(const Cluster& cluster, const NodePool& pool);

// The settings that AKS Automatic requires, where the file does not set them.
void add_automatic_defaults(Cluster& cluster);

}  // namespace azkctl::config
