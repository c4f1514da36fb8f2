#include "config/keys/format.h"

#include "config/scalars.h"

namespace azkctl::config {
namespace {

About required(std::string meaning) { return {.meaning = std::move(meaning), .required = true}; }

About on(Planes planes, std::string meaning, std::string fallback = {}) {
  return {.meaning = std::move(meaning), .fallback = std::move(fallback), .planes = planes};
}

Codec<Disk> disk_table() {
  return object<Disk>({
      row("type", &Disk::type, choice<DiskType>(),
          {"Where the disk lives. Outside AKS also a disk SKU.", "on AKS, Ephemeral if it fits"}),
      row("sizeGiB", &Disk::size_gib, integer(1),
          {"The disk's size.", "on AKS, Azure's for the VM size; else see self-managed.md"}),
  });
}

Codec<Aks> aks_table() {
  return object<Aks>(with_feature_rows({
      row("tier", &Aks::tier, choice<Tier>(), {"The pricing tier.", "Free"}),
      row("dnsPrefix", &Aks::dns_prefix, text(), {"The start of the API server's host name.", "the cluster's name"}),
      row("nodeResourceGroup", &Aks::node_resource_group, name(),
          {"The group that AKS makes for the nodes.", "MC_GROUP_NAME_REGION"}),
      row("upgradeChannel", &Aks::upgrade_channel, choice<UpgradeChannel>(),
          {"Lets AKS upgrade by itself; kubernetesVersion is then a floor.", "None"}),
      row("entra", &Aks::entra, entra_table(),
          {"People and azkctl sign in through Microsoft Entra ID.", "certificates"}),
      row("arm", &Aks::arm, free_form(), {"A JSON merge patch on the cluster's ARM body."}),
  }));
}

Codec<Kubeadm> kubeadm_table() {
  return object<Kubeadm>({
      row("count", &Kubeadm::count, integer(1), {"Control-plane machines: 1, 3 or 5.", "3"}),
      row("vmSize", &Kubeadm::vm_size, name(), {"Their VM size.", "Standard_D4s_v5"}),
      row("compute", &Kubeadm::compute, choice<Compute>(), {"What groups the machines.", "Flex"}),
      row("zones", &Kubeadm::zones, list(integer(1, 9)), {"Availability zones to spread over.", "none"}),
      row("faultDomains", &Kubeadm::fault_domains, integer(1), {"Fault domains to spread over."}),
      row("updateDomains", &Kubeadm::update_domains, integer(1), {"Update domains of an availability set."}),
      row("image", &Kubeadm::image, text(), {"An image URN, or a gallery or managed image's id.", "Ubuntu 24.04"}),
      row("osDisk", &Kubeadm::os_disk, disk_table(), {"The root disk."}),
      row("imageDisk", &Kubeadm::image_disk, disk_table(), {"A disk of its own for container images.", "none"}),
      row("subnet", &Kubeadm::subnet, name(), {"One of network.subnets.", "the first"}),
      row("certSANs", &Kubeadm::cert_sans, list(text()), {"More names for the API server's certificate."}),
      row("admissionPlugins", &Kubeadm::admission_plugins, list(text()), {"Admission plugins to enable."}),
  });
}

template <typename Value>
Codec<PerComponent<Value>> component_table(const Codec<Value>& codec) {
  using Components = PerComponent<Value>;
  return object<Components>({
      row("apiServer", &Components::api_server, codec, {"For kube-apiserver."}),
      row("controllerManager", &Components::controller_manager, codec, {"For kube-controller-manager."}),
      row("scheduler", &Components::scheduler, codec, {"For kube-scheduler."}),
  });
}

Codec<Hosted> hosted_table() {
  const auto resources = object<Resources>({
      row("requests", &Resources::requests, map(quantity()), {"What each replica reserves."}),
      row("limits", &Resources::limits, map(quantity()), {"What each replica may use."}),
  });
  return object<Hosted>({
      row("managementCluster", &Hosted::management_cluster, name(),
          required("The AKS cluster that runs this control plane.")),
      row("managementResourceGroup", &Hosted::management_resource_group, name(),
          {"That cluster's group.", "as in this file, else its name"}),
      row("operator", &Hosted::operator_kind, choice<Operator>(), {"The operator that runs it.", "Steward"}),
      row("namespace", &Hosted::namespace_name, name(),
          {"Its namespace in the management cluster.", "the cluster's name"}),
      row("replicas", &Hosted::replicas, integer(1), {"Control-plane pods.", "3"}),
      row("dataStore", &Hosted::data_store, name(), {"The operator's datastore.", "default"}),
      row("dnsLabel", &Hosted::dns_label, text(), {"The DNS label of the public endpoint.", "NAME-HASH"}),
      row("certSANs", &Hosted::cert_sans, list(text()), {"More names for the API server's certificate."}),
      row("port", &Hosted::port, integer(1, 65535), {"The API server's port.", "6443"}),
      row("konnectivityPort", &Hosted::konnectivity_port, integer(1, 65535),
          {"The konnectivity server's port.", "8132"}),
      row("admissionPlugins", &Hosted::admission_plugins, list(text()), {"Admission plugins to enable."}),
      row("labels", &Hosted::labels, map(text()), {"Labels for the control plane's objects."}),
      row("extraArgs", &Hosted::extra_args, component_table(list(text())), {"More command-line arguments."}),
      row("resources", &Hosted::resources, component_table(resources), {"CPU and memory.", "500m and 1Gi for a pod"}),
  });
}

Codec<ControlPlane> control_plane_table() {
  return object<ControlPlane>({
      row("private", &ControlPlane::is_private, boolean(),
          {"A private AKS endpoint, or an internal API load balancer.", "false"}),
      row("authorizedRanges", &ControlPlane::authorized_ranges, list(cidr()),
          {"Who may reach the API. On AKS, only a public one. Only `[]` opens it again.", "anyone"}),
      row("aks", &ControlPlane::aks, aks_table(), {"Azure runs the control plane. This is the default."}),
      row("kubeadm", &ControlPlane::kubeadm, kubeadm_table(), {"The control plane runs on VMs of your own."}),
      row("hosted", &ControlPlane::hosted, hosted_table(), {"The control plane runs as pods in another cluster."}),
  });
}

Codec<NodePool> node_pool_table() {
  const auto autoscale = object<Autoscale>({
      row("min", &Autoscale::min, integer(0), required("The fewest nodes.")),
      row("max", &Autoscale::max, integer(0), required("The most nodes.")),
  });
  const auto spot = object<Spot>({
      row("maxPrice", &Spot::max_price, number(), {"US dollars an hour; -1 is the regular price.", "-1"}),
      row("evictionPolicy", &Spot::eviction_policy, choice<EvictionPolicy>(),
          {"What becomes of an evicted VM.", "Delete"}),
  });
  return object<NodePool>({
      row("name", &NodePool::name, name(), required("The pool's name.")),
      row("vmSize", &NodePool::vm_size, name(), required("The VM size, as Standard_D4ds_v5.")),
      row("count", &NodePool::count, integer(0),
          {"Nodes. With autoscale, only the size at creation.", "3, or autoscale.min"}),
      row("autoscale", &NodePool::autoscale, autoscale, {"Lets the cluster autoscaler set the count."}),
      row("mode", &NodePool::mode, choice<Mode>(),
          on(only_aks, "System pools run the cluster's own pods.", "System for the first pool, else User")),
      row("zones", &NodePool::zones, list(integer(1, 9)), {"Availability zones to spread over.", "none"}),
      row("os", &NodePool::os, choice<Os>(), {"The operating system. Windows needs AKS.", "Linux"}),
      row("osSku", &NodePool::os_sku, name(),
          on(only_aks, "The distribution, as Ubuntu, AzureLinux or Windows2022.", "AKS's")),
      row("spot", &NodePool::spot, spot, {"Spot VMs, which Azure may evict. `spot: {}` gives the defaults."}),
      row("osDisk", &NodePool::os_disk, disk_table(), {"The root disk."}),
      row("maxPods", &NodePool::max_pods, integer(0),
          {"The most pods on a node.", "250 with AzureOverlay or None, 30 with Azure on the nodes' subnet, else 110"}),
      row("maxSurge", &NodePool::max_surge, surge(), {"Extra nodes during an upgrade.", "10%; none on Spot"}),
      row("subnet", &NodePool::subnet, name(), {"One of network.subnets.", "the first"}),
      row("podSubnet", &NodePool::pod_subnet, name(),
          on(only_aks, "With plugin Azure, one of network.subnets for the pods alone.", "the nodes' subnet")),
      row("labels", &NodePool::labels, map(text()), {"Node labels."}),
      row("taints", &NodePool::taints, list(taint()), {"Node taints, as sku=gpu:NoSchedule."}),
      row("kubernetesVersion", &NodePool::kubernetes_version, version(),
          {"The nodes' version.", "the control plane's"}),
      row("compute", &NodePool::compute, choice<Compute>(), on(outside_aks, "What groups the machines.", "Flex")),
      row("faultDomains", &NodePool::fault_domains, integer(1), on(outside_aks, "Fault domains to spread over.")),
      row("updateDomains", &NodePool::update_domains, integer(1),
          on(outside_aks, "Update domains of an availability set.")),
      row("image", &NodePool::image, text(),
          on(outside_aks, "An image URN, or a gallery or managed image's id.", "Ubuntu 24.04")),
      row("imageDisk", &NodePool::image_disk, disk_table(),
          on(outside_aks, "A disk of its own for container images.", "none")),
      row("acceleratedNetworking", &NodePool::accelerated_networking, boolean(),
          on(outside_aks, "SR-IOV networking.", "on if the size has it")),
      row("podsUseIdentity", &NodePool::pods_use_identity, boolean(),
          on(outside_aks, "Lets every pod on these nodes use their Azure identity.", "false")),
      row("arm", &NodePool::arm, free_form(), {"A JSON merge patch on the pool's ARM body."}),
  });
}

Codec<Ssh> ssh_table() {
  return object<Ssh>({
      row("user", &Ssh::user, name(), {"The administrator's account on the nodes.", "azureuser"}),
      row("publicKeyFile", &Ssh::public_key_file, text(), {"An OpenSSH public key for that account.", "no SSH access"}),
      row("privateKeyFile", &Ssh::private_key_file, text(),
          on(outside_aks, "Its private key, used only to pass a bastion.")),
  });
}

Codec<Bastion> bastion_table() {
  return object<Bastion>({
      row("vmSize", &Bastion::vm_size, name(), {"Its VM size.", "Standard_B2ls_v2"}),
      row("subnet", &Bastion::subnet, name(), {"One of network.subnets.", "the first"}),
      row("allowedRanges", &Bastion::allowed_ranges, list(cidr()), {"Who may reach its port 22.", "no one"}),
      row("osDisk", &Bastion::os_disk, disk_table(), {"The root disk."}),
  });
}

Codec<Addon> addon_table() {
  return object<Addon>({
      row("name", &Addon::name, name(), required("The Helm release's name.")),
      row("enabled", &Addon::enabled, boolean(), {"Whether it is installed.", "true"}),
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
      row("images", &Mirrors::images, text(), on(outside_aks, "The host of an image registry.")),
      row("packages", &Mirrors::packages, text(), on(outside_aks, "The URL of a package repository.")),
  });
}

Codec<Cluster> spec_table() {
  return object<Cluster>({
      row("location", &Cluster::location, region(), required("The Azure region, as eastus2.")),
      row("resourceGroup", &Cluster::resource_group, name(),
          {"Created if absent. One that existed is never deleted.", "the cluster's name"}),
      row("subscription", &Cluster::subscription, guid(), {"The subscription's id.", "the credential's"}),
      row("tags", &Cluster::tags, map(text()), {"Tags for every Azure resource of the cluster."}),
      row("deletionProtection", &Cluster::deletion_protection, boolean(),
          {"`destroy` refuses, until `false` is written and applied.", "false"}),
      row("kubernetesVersion", &Cluster::kubernetes_version, version(),
          {"The control plane's version.", "on AKS, Azure's default; else 1.36, or 1.35 with Steward"}),
      row("controlPlane", &Cluster::control_plane, control_plane_table(),
          {"The API server, and at most one of aks, kubeadm and hosted."}),
      row("network", &Cluster::network, network_table(), {"Addresses and traffic."}),
      row("nodePools", &Cluster::node_pools, list(node_pool_table()),
          required("At least one pool, with a name and a vmSize.")),
      row("ssh", &Cluster::ssh, ssh_table(), {"SSH access to the nodes."}),
      row("bastion", &Cluster::bastion, bastion_table(), on(outside_aks, "A jump host.", "none")),
      row("identity", &Cluster::identity, identities_table(),
          on(only_aks, "User-assigned identities for the cluster.")),
      row("workloadIdentities", &Cluster::workload_identities, list(workload_identity_table()),
          on(only_aks, "Azure identities for pods. Even an empty list turns the feature on.")),
      row("registries", &Cluster::registries, list(registry_id()),
          on(only_aks, "Ids of the container registries that nodes may pull from.")),
      row("roleAssignments", &Cluster::role_assignments, list(role_assignment_table()),
          {"Azure roles for the cluster's identities, or for anyone."}),
      row("manageRoles", &Cluster::manage_roles, boolean(),
          {"With false, azkctl assigns no role, and prints those that are missing.", "true"}),
      row("resources", &Cluster::resources, list(resource_table()),
          {"Any other ARM resources, made with the cluster. Those with data outlast it."}),
      row("manifests", &Cluster::manifests, list(text()),
          {"Files and folders to apply once the nodes are Ready. `[]` is none.", "extras/kubernetes/"}),
      row("addons", &Cluster::addons, list(addon_table()), {"Helm releases, installed after the manifests."}),
      row("mirrors", &Cluster::mirrors, mirrors_table(), {"Sources for closed networks."}),
      row("waive", &Cluster::waive, list(text()), {"Ids of rules not to report for this cluster."}),
  });
}

}  // namespace

const Codec<Cluster>& cluster_codec() {
  static const Codec<Cluster> codec = object<Cluster>({
      section("apiVersion", constant(api_version), {"The version of this format.", std::string(api_version)}),
      section("kind", constant("Cluster"), {"What the document describes.", "Cluster"}),
      section("metadata", object<Cluster>({row("name", &Cluster::name, name(), required("The cluster's name."))}),
              required("Holds the cluster's name.")),
      section("spec", spec_table(), required("Holds the location and the node pools.")),
  });
  return codec;
}

const Shape& cluster_shape() { return *cluster_codec().shape; }

}  // namespace azkctl::config
