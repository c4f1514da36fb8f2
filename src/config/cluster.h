// One cluster as its file describes it. keys/ says what each field means.
//
// A field whose omission matters is optional: on a live cluster it keeps the live value. defaults.h gives the values
// that a new cluster would get.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/core/cidr.h"
#include "base/core/json.h"
#include "base/core/quantity.h"
#include "base/core/version.h"
#include "config/aks_features.h"
#include "config/aks_settings.h"
#include "config/choices.h"
#include "config/source.h"

namespace azkctl::config {

using TextMap = std::map<std::string, std::string>;

struct Disk {
  std::optional<DiskType> type;
  std::optional<int> size_gib;
};

struct Entra {
  std::vector<std::string> admin_groups;
  bool azure_rbac = false;
  bool disable_local_accounts = false;
};

struct Aks {
  Tier tier = Tier::Free;
  std::optional<std::string> dns_prefix;
  std::optional<std::string> node_resource_group;
  UpgradeChannel upgrade_channel = UpgradeChannel::None;
  std::optional<Entra> entra;
  AksFeatures features;
  std::optional<bool> automatic;
  std::optional<bool> long_term_support;
  std::optional<NodeAutoProvisioning> node_auto_provisioning;
  StorageDrivers storage;
  std::optional<VnetIntegration> vnet_integration;
  std::optional<HttpProxy> http_proxy;
  std::optional<Kms> kms;
  std::optional<std::string> disk_encryption_set;
  std::optional<ImageCleaner> image_cleaner;
  std::optional<Defender> defender;
  std::optional<Prometheus> prometheus;
  std::optional<bool> cost_analysis;
  std::optional<bool> vertical_pod_autoscaler;
  std::optional<bool> gateway_api;
  std::optional<Istio> istio;
  std::optional<Flux> flux;
  core::Document arm;

  bool runs_backups = false;  // Not from a key: the file has a tenant of this cluster that is backed up.
};

struct PlaneArguments {
  std::vector<std::string> api_server;
  std::vector<std::string> controller_manager;
  std::vector<std::string> scheduler;
};

struct Oidc {
  std::string issuer;
  std::string client_id;
  std::string username_claim = "sub";
  std::string groups_claim = "groups";
};

struct EntraApplication {
  std::string tenant_id;
  std::string client_id;
};

// What the file says of a control plane's programs, on machines and in pods alike.
struct PlaneSettings {
  std::vector<std::string> cert_sans;
  std::vector<std::string> admission_plugins;
  PlaneArguments extra_args;
  TextMap files;  // The local path of each, by its name on the control plane.
  std::optional<Oidc> oidc;
  std::optional<EntraApplication> entra;
};

struct Kubeadm {
  int count = 3;
  std::string vm_size = "Standard_D4s_v5";
  Compute compute = Compute::Flex;
  std::vector<int> zones;
  std::optional<int> fault_domains;
  std::optional<int> update_domains;
  std::optional<std::string> image;
  Disk os_disk;
  std::optional<Disk> image_disk;
  std::optional<std::string> subnet;
  std::vector<std::string> before_join;
  PlaneSettings settings;
};

struct Resources {
  std::map<std::string, core::Quantity> requests;
  std::map<std::string, core::Quantity> limits;
};

struct PlaneResources {
  Resources api_server;
  Resources controller_manager;
  Resources scheduler;
  Resources konnectivity;
};

struct Hosted {
  std::string management_cluster;
  std::optional<std::string> management_resource_group;
  Operator operator_kind = Operator::Steward;
  std::optional<std::string> namespace_name;
  int replicas = 3;
  std::string data_store = "default";
  std::optional<std::string> dns_label;
  int port = 6443;
  int konnectivity_port = 8132;
  TextMap labels;
  PlaneResources resources;
  PlaneSettings settings;
  std::vector<core::Cidr> neighbours;

  // Not from the file: the ranges of its VNet and of its management cluster's, but for its subnets and `neighbours`.
  std::vector<core::Cidr> closed_ranges;
};

struct ControlPlane {
  std::optional<bool> is_private;
  std::vector<core::Cidr> authorized_ranges;
  Aks aks;  // Counts only when the next two are absent.
  std::optional<Kubeadm> kubeadm;
  std::optional<Hosted> hosted;
};

struct Vnet {
  std::optional<std::string> name;
  std::optional<core::Cidr> cidr;
  std::optional<std::string> ipv6_cidr;
  bool existing = false;
  std::optional<std::string> resource_group;
  std::optional<std::string> route_table;
  std::vector<core::Ipv4> dns_servers;
};

struct Peering {
  std::string name;
  std::string vnet;  // The other VNet's id.
  bool both_sides = true;
  bool allow_forwarded_traffic = true;
  bool use_remote_gateways = false;
};

struct Subnet {
  std::string name;
  std::optional<core::Cidr> cidr;  // Absent: it exists, and is someone else's.
  std::optional<std::string> ipv6_cidr;
  std::optional<std::string> route_table;
  std::optional<std::string> security_group;
};

struct Outbound {
  std::optional<OutboundType> type;
  std::optional<int> ips;
  std::optional<int> ports_per_node;
  std::vector<std::string> addresses;
};

struct DualStack {
  std::optional<std::string> pod_cidr;
  std::optional<std::string> service_cidr;
  std::optional<int> outbound_ips;
};

struct Network {
  std::optional<Vnet> vnet;
  std::vector<Subnet> subnets;
  std::optional<Plugin> plugin;
  std::optional<Policy> policy;
  std::optional<Dataplane> dataplane;
  std::optional<core::Cidr> pod_cidr;
  std::optional<core::Cidr> service_cidr;
  std::optional<core::Ipv4> dns_service_ip;
  std::optional<DualStack> dual_stack;
  Outbound outbound;
  std::vector<Peering> peerings;
  std::optional<std::string> private_dns_zone;
};

struct Autoscale {
  int min = 0;
  int max = 0;
};

struct Spot {
  std::optional<double> max_price;
  std::optional<EvictionPolicy> eviction_policy;
};

struct Surge {
  int amount = 10;
  bool percent = true;
};
std::string format_as(const Surge& surge);

struct Taint {
  std::string key;
  std::optional<std::string> value;
  TaintEffect effect = TaintEffect::NoSchedule;
};
std::string format_as(const Taint& taint);

struct NodePool {
  std::string name;
  std::string vm_size;
  std::optional<int> count;
  std::optional<Autoscale> autoscale;
  std::optional<Mode> mode;
  std::optional<std::vector<int>> zones;
  std::optional<Os> os;
  std::optional<std::string> os_sku;
  std::optional<Spot> spot;
  Disk os_disk;
  std::optional<int> max_pods;
  std::optional<Surge> max_surge;
  std::optional<std::string> subnet;
  std::optional<std::string> pod_subnet;
  TextMap labels;
  std::vector<Taint> taints;
  std::optional<core::Version> kubernetes_version;
  Compute compute = Compute::Flex;
  std::optional<int> fault_domains;
  std::optional<int> update_domains;
  std::optional<std::string> image;
  std::optional<Disk> image_disk;
  std::optional<bool> accelerated_networking;
  bool pods_use_identity = false;
  TextMap tags;
  std::optional<Surge> max_unavailable;
  std::optional<int> drain_timeout_minutes;
  std::optional<int> soak_minutes;
  std::optional<KubeletDisk> kubelet_disk;
  std::optional<bool> encryption_at_host;
  std::optional<bool> fips;
  TrustedLaunch trusted_launch;
  std::optional<bool> public_ips;
  std::optional<std::string> public_ip_prefix;
  std::optional<bool> ultra_disks;
  Gpu gpu;
  Kubelet kubelet;
  LinuxSettings linux_settings;
  std::vector<std::string> before_join;
  core::Document arm;
};

struct Ssh {
  std::optional<std::string> user;
  std::optional<std::string> public_key_file;
  std::optional<std::string> private_key_file;
};

struct RegistryLogin {
  std::string registry;
  std::string username;
  std::string password_file;
};

// For all of the machines that azkctl makes itself.
struct MachineSettings {
  std::optional<HttpProxy> http_proxy;
  std::vector<std::string> trusted_cas;
  std::vector<RegistryLogin> registry_logins;
};

struct Backup {
  bool enabled = true;
  std::optional<std::string> container;
};

struct Bastion {
  std::string vm_size = "Standard_B2ls_v2";
  std::optional<std::string> subnet;
  std::vector<core::Cidr> allowed_ranges;
  Disk os_disk;
};

// One of the cluster's own places, or any Azure id.
using Scope = std::variant<ScopeKind, std::string>;
std::string format_as(const Scope& scope);

struct RoleAssignment {
  std::optional<Identity> identity;      // One of the cluster's own,
  std::optional<std::string> principal;  // or else anyone's object id.
  std::optional<PrincipalType> principal_type;
  std::string role;
  Scope scope;
};

// A user-assigned identity.
struct IdentitySource {
  std::string id;  // Empty: azkctl creates it.
};
inline std::string format_as(const IdentitySource& source) { return source.id.empty() ? "Create" : source.id; }

struct Identities {
  std::optional<IdentitySource> cluster;
  std::optional<IdentitySource> kubelet;
};

struct WorkloadRole {
  std::string role;
  Scope scope;
};

struct WorkloadIdentity {
  std::string name;
  std::string namespace_name = "default";
  std::optional<std::string> service_account;
  IdentitySource identity;
  std::vector<WorkloadRole> roles;
};

// An entry of `resources`.
struct ArmResource {
  std::string type;
  std::string api_version;
  std::string name;
  std::optional<std::string> parent;
  core::Document body;
};

struct Addon {
  std::string name;
  bool enabled = true;
  std::optional<std::string> chart;
  std::optional<std::string> repository;
  std::optional<std::string> version;
  std::optional<std::string> namespace_name;
  core::Document values;
};

struct Mirrors {
  std::optional<std::string> charts;
  std::optional<std::string> images;
  std::optional<std::string> packages;

  // From the environment: the repository of each add-on for which the file names none.
  std::optional<std::string> default_charts;
  std::optional<core::Version> newest_kubernetes;  // Likewise: the newest minor in `packages`.
};

struct Cluster {
  std::string name;
  TextMap labels;
  int wave = 0;
  std::string location;        // As `westeurope`.
  std::string resource_group;  // Decoding fills in the default.
  std::optional<std::string> subscription;
  TextMap tags;
  bool deletion_protection = false;
  std::optional<core::Version> kubernetes_version;
  ControlPlane control_plane;
  Network network;
  std::vector<NodePool> node_pools;
  Ssh ssh;
  MachineSettings machines;
  std::optional<Bastion> bastion;
  Backup backup;
  Identities identity;
  std::optional<std::vector<WorkloadIdentity>> workload_identities;  // Even an empty list turns the feature on.
  std::vector<std::string> registries;
  std::vector<RoleAssignment> role_assignments;
  bool manage_roles = true;
  std::vector<ArmResource> resources;
  std::optional<std::vector<std::string>> manifests;
  std::vector<Addon> addons;
  Mirrors mirrors;
  std::vector<std::string> waive;

  Plane plane = Plane::Aks;
  Source source;
};

// Which of a file's clusters a command is about.
using Chooser = std::function<bool(const Cluster&)>;
inline bool any_cluster(const Cluster& /*cluster*/) { return true; }

}  // namespace azkctl::config
