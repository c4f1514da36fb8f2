#include "config/keys/format.h"

#include "base/core/azure_types.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

About required(std::string_view meaning, std::vector<Change> change = {}) {
  return {.meaning = meaning, .required = true, .change = std::move(change)};
}

About changing(Change change, std::string_view meaning, std::string_view fallback = {}, Planes planes = {}) {
  return {.meaning = meaning, .fallback = fallback, .planes = planes, .change = {change}};
}

Codec<Kubeadm> kubeadm_table() {
  constexpr Change one_at_a_time = rolls("one machine at a time");
  constexpr Change by_hand = refused("delete the line, and change the ConfigMap kubeadm-config by hand");
  return object<Kubeadm>({
      row("count", &Kubeadm::count, integer(1),
          changing(in_place("members join or leave etcd one at a time"), "Control-plane machines: 1, 3 or 5.")),
      row("vmSize", &Kubeadm::vm_size, name(), changing(one_at_a_time, "Their VM size.")),
      row("compute", &Kubeadm::compute, choice<Compute>(), {"What groups the machines."}),
      row("zones", &Kubeadm::zones, list(integer(1, 9)), {"Availability zones to spread over.", "none"}),
      row("faultDomains", &Kubeadm::fault_domains, integer(1), {"Fault domains to spread over."}),
      row("updateDomains", &Kubeadm::update_domains, integer(1), {"Update domains of an availability set."}),
      row("image", &Kubeadm::image, text(),
          changing(one_at_a_time, "An image URN, or a gallery or managed image's id.", "Ubuntu 24.04")),
      row("osDisk", &Kubeadm::os_disk, disk_table({.change = {refused()}}, {.change = {one_at_a_time}}),
          {"The root disk."}),
      row("imageDisk", &Kubeadm::image_disk, disk_table(), {"A disk of its own for container images.", "none"}),
      row("subnet", &Kubeadm::subnet, name(), {"One of network.subnets.", "the first"}),
      row("certSANs", &Kubeadm::cert_sans, list(text()),
          changing(by_hand, "More names for the API server's certificate.")),
      row("admissionPlugins", &Kubeadm::admission_plugins, list(text()),
          changing(by_hand, "Admission plugins to enable.")),
  });
}

template <typename Components, typename Value, typename... Rows>
Codec<Components> component_table(const Codec<Value>& codec, Rows... more) {
  return object<Components>({
      row("apiServer", &Components::api_server, codec, {"For kube-apiserver."}),
      row("controllerManager", &Components::controller_manager, codec, {"For kube-controller-manager."}),
      row("scheduler", &Components::scheduler, codec, {"For kube-scheduler."}),
      std::move(more)...,
  });
}

Codec<Hosted> hosted_table() {
  const auto resources = object<Resources>({
      row("requests", &Resources::requests, map(quantity()), {"What each replica reserves."}),
      row("limits", &Resources::limits, map(quantity()), {"What each replica may use."}),
  });
  return object<Hosted>({
      row("managementCluster", &Hosted::management_cluster, name(),
          required("The AKS cluster that runs this control plane.", {refused()})),
      row("managementResourceGroup", &Hosted::management_resource_group, name(),
          changing(refused(), "That cluster's group.", "as in this file, else its name")),
      row("operator", &Hosted::operator_kind, choice<Operator>(), changing(refused(), "The operator that runs it.")),
      row("namespace", &Hosted::namespace_name, name(),
          changing(refused(), "Its namespace in the management cluster.", "the cluster's name")),
      row("replicas", &Hosted::replicas, integer(1), {"Control-plane pods."}),
      row("dataStore", &Hosted::data_store, name(), changing(refused(), "The operator's datastore.")),
      row("dnsLabel", &Hosted::dns_label, text(),
          changing(in_place("the old name stops resolving, and `apply` saves a new kubeconfig"),
                   "The DNS label of the public endpoint.", "NAME-HASH")),
      row("certSANs", &Hosted::cert_sans, list(text()), {"More names for the API server's certificate."}),
      row("port", &Hosted::port, integer(1, 65535), changing(refused(), "The API server's port.")),
      row("konnectivityPort", &Hosted::konnectivity_port, integer(1, 65535), {"The konnectivity server's port."}),
      row("admissionPlugins", &Hosted::admission_plugins, list(text()), {"Admission plugins to enable."}),
      row("labels", &Hosted::labels, map(text()), {"Labels for the control plane's objects."}),
      row("extraArgs", &Hosted::extra_args, component_table<PlaneArguments>(list(text())),
          {"More command-line arguments."}),
      row("resources", &Hosted::resources,
          component_table<PlaneResources>(resources, row("konnectivity", &PlaneResources::konnectivity, resources,
                                                         {"For the konnectivity server."})),
          {"CPU and memory.", "500m and 1Gi for a pod"}),
  });
}

Codec<ControlPlane> control_plane_table() {
  return object<ControlPlane>({
      row("private", &ControlPlane::is_private, boolean(),
          {.meaning = "A private AKS endpoint, or an internal API load balancer.",
           .usual = "false",
           .change = {refused(second_cluster, unless_hosted),
                      in_place("the public Service is made or deleted; deleting the line keeps the value",
                               only_hosted)},
           .arm = {"apiServerAccessProfile/enablePrivateCluster", "private_cluster_enabled private_link_enabled"}}),
      row("authorizedRanges", &ControlPlane::authorized_ranges, list(cidr()),
          {.meaning = "Who may reach the API. On AKS, only a public one. Only `[]` opens it again.",
           .fallback = "anyone",
           .change = {in_place("deleting the line keeps the ranges, and `[]` opens the API to all")},
           .arm = {.path = "apiServerAccessProfile/authorizedIPRanges",
                   .azurerm = "api_server_access_profile.authorized_ip_ranges api_server_authorized_ip_ranges",
                   .by_hand = true}}),
      row("aks", &ControlPlane::aks, aks_table(), {"Azure runs the control plane. This is the default."}),
      row("kubeadm", &ControlPlane::kubeadm, kubeadm_table(),
          changing(refused(), "The control plane runs on VMs of your own.")),
      row("hosted", &ControlPlane::hosted, hosted_table(),
          changing(in_place("the operator rolls the control plane's pods"),
                   "The control plane runs as pods in another cluster.")),
  });
}

Codec<Ssh> ssh_table() {
  return object<Ssh>({
      row("user", &Ssh::user, name(), {"The administrator's account on the nodes.", "azureuser"}),
      row("publicKeyFile", &Ssh::public_key_file, text(), {"An OpenSSH public key for that account.", "no SSH access"}),
      row("privateKeyFile", &Ssh::private_key_file, text(),
          changing(in_place("it never leaves your machine"), "Its private key, used only to pass a bastion.", {},
                   outside_aks)),
  });
}

Codec<Bastion> bastion_table() {
  return object<Bastion>({
      row("vmSize", &Bastion::vm_size, name(), {"Its VM size."}),
      row("subnet", &Bastion::subnet, name(), {"One of network.subnets.", "the first"}),
      row("allowedRanges", &Bastion::allowed_ranges, list(cidr()),
          changing(in_place(), "Who may reach its port 22.", "no one")),
      row("osDisk", &Bastion::os_disk, disk_table(), {"The root disk."}),
  });
}

Codec<Addon> addon_table() {
  return object<Addon>({
      row("name", &Addon::name, name(), required("The Helm release's name.")),
      row("enabled", &Addon::enabled, boolean(), {"Whether it is installed."}),
      row("chart", &Addon::chart, text(), {"The chart.", "the add-on's name"}),
      row("repository", &Addon::repository, text(), {"The chart repository's URL."}),
      row("version", &Addon::version, text(), {"The chart's version."}),
      row("namespace", &Addon::namespace_name, name(), {"The release's namespace."}),
      row("values", &Addon::values, free_form(), {"The chart's values."}),
  });
}

Codec<Mirrors> mirrors_table() {
  return object<Mirrors>({
      row("charts", &Mirrors::charts, text(), {"The URL of a chart repository."}),
      row("images", &Mirrors::images, text(), {.meaning = "The host of an image registry.", .planes = outside_aks}),
      row("packages", &Mirrors::packages, text(),
          {.meaning = "The URL of a package repository.", .planes = outside_aks}),
  });
}

std::vector<Row<Cluster>> cluster_rows() {
  return {
      row("location", &Cluster::location, region(), required("The Azure region, as eastus2.", {refused()})),
      row("resourceGroup", &Cluster::resource_group, name(),
          changing(
              refused("another group is another cluster; the old one stays until it is destroyed with the old file"),
              "Created if absent. One that existed is never deleted.", "the cluster's name")),
      row("subscription", &Cluster::subscription, guid(),
          changing(
              refused(
                  "another subscription is another cluster; the old one stays until it is destroyed with the old file"),
              "The subscription's id.", "the credential's")),
      row("tags", &Cluster::tags, map(text()),
          changing(in_place("a dropped tag is removed, and other people's stay"),
                   "Tags for every Azure resource of the cluster.")),
      row("deletionProtection", &Cluster::deletion_protection, boolean(),
          changing(in_place("a tag; `destroy` refuses until `false` is written and applied"),
                   "`destroy` refuses, until `false` is written and applied.")),
      row("kubernetesVersion", &Cluster::kubernetes_version, version(),
          {.meaning = "The control plane's version.",
           .fallback = "on AKS, Azure's default; else 1.36, or 1.35 with Steward",
           .change = {rolls("an upgrade, a minor at a time and never down")},
           .arm = {.path = "kubernetesVersion", .azurerm = "kubernetes_version", .by_hand = true}}),
      row("controlPlane", &Cluster::control_plane, control_plane_table(),
          {"The API server, and at most one of aks, kubeadm and hosted."}),
      row("network", &Cluster::network, network_table(), {"Addresses and traffic."}),
      row("nodePools", &Cluster::node_pools, list(pool_codec()),
          required("At least one pool, with a name and a vmSize.",
                   {replaces("an omitted line keeps what the nodes have")})),
      row("ssh", &Cluster::ssh, ssh_table(),
          changing(refused("delete the line to keep what the machines have"), "SSH access to the nodes.")),
      row("bastion", &Cluster::bastion, bastion_table(),
          changing(refused("drop the bastion, run `apply --prune`, and add it again"), "A jump host.", "none",
                   outside_aks)),
  };
}

std::vector<Row<Cluster>> companion_rows() {
  return {
      row("identity", &Cluster::identity, identities_table(),
          {.meaning = "User-assigned identities for the cluster.", .planes = only_aks}),
      row("workloadIdentities", &Cluster::workload_identities, list(workload_identity_table()),
          changing(in_place("a dropped one loses its credential and its roles; its identity and service account stay "
                            "until `--prune`"),
                   "Azure identities for pods. Even an empty list turns the feature on.", {}, only_aks)),
      row("registries", &Cluster::registries, list(azure_id(types::registry)),
          changing(in_place("a dropped registry's role is removed"),
                   "Ids of the container registries that nodes may pull from.", {}, only_aks)),
      row("roleAssignments", &Cluster::role_assignments, list(role_assignment_table()),
          changing(in_place("a dropped role is removed"), "Azure roles for the cluster's identities, or for anyone.")),
      row("manageRoles", &Cluster::manage_roles, boolean(),
          changing(in_place("with false, the roles that exist stay"),
                   "With false, azkctl assigns no role, and prints those that are missing.")),
      row("resources", &Cluster::resources, list(resource_table()),
          changing(in_place("the body is sent whole, if Azure allows; a dropped entry stays until `--prune`, and one "
                            "with data until `--delete-data`"),
                   "Any other ARM resources, made with the cluster. Those with data outlast it.")),
      row("manifests", &Cluster::manifests, list(text()),
          changing(in_place("a dropped object stays until `--prune`"),
                   "Files, folders and kustomizations to apply once the nodes are Ready. `[]` is none.",
                   "extras/kubernetes/")),
      row("addons", &Cluster::addons, list(addon_table()),
          changing(in_place("a dropped add-on stays until `--prune`"),
                   "Helm releases, installed after the manifests.")),
      row("mirrors", &Cluster::mirrors, mirrors_table(),
          changing(in_place("for machines that join later, and for the next change of an add-on"),
                   "Sources for closed networks.")),
      row("waive", &Cluster::waive, list(text()),
          changing(in_place("it changes only what `check` says"), "Ids of rules not to report for this cluster.")),
  };
}

}  // namespace

const Codec<Cluster>& cluster_codec() {
  static const Codec<Cluster> codec = object<Cluster>({
      section("apiVersion", constant(api_version), {"The version of this format.", api_version}),
      section("kind", constant("Cluster"), {"What the document describes.", "Cluster"}),
      section("metadata",
              object<Cluster>(
                  {row("name", &Cluster::name, name(),
                       required("The cluster's name.", {refused("another name is another cluster; the old one stays "
                                                                "until it is destroyed with the old file")}))}),
              required("Holds the cluster's name.")),
      section("spec", object<Cluster>(joined(cluster_rows(), companion_rows())),
              required("Holds the location and the node pools.")),
  });
  return codec;
}

const Shape& cluster_shape() { return *cluster_codec().shape; }

}  // namespace azkctl::config
