#include "config/keys/format.h"

#include "base/core/azure_types.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

Codec<ControlPlane> control_plane_table() {
  return object<ControlPlane>({
      row("private", &ControlPlane::is_private, boolean(),
          {.meaning =
               "Makes the API server private: a private cluster on AKS, and otherwise an internal load balancer.",
           .usual = "false",
           .change = {refused(second_cluster, unless_hosted),
                      in_place("the public Service is created or deleted; deleting the line keeps the value",
                               only_hosted)},
           .arm = {"apiServerAccessProfile/enablePrivateCluster", "private_cluster_enabled private_link_enabled"}}),
      row("authorizedRanges", &ControlPlane::authorized_ranges, list(cidr()),
          {.meaning = "The IP ranges that may reach the API server. On AKS, only for a public API server. To allow "
                      "everyone again, write `[]`.",
           .fallback = "anyone",
           .change = {in_place("deleting the line keeps the ranges, and `[]` opens the API server to everyone")},
           .arm = {.path = "apiServerAccessProfile/authorizedIPRanges",
                   .azurerm = "api_server_access_profile.authorized_ip_ranges api_server_authorized_ip_ranges",
                   .by_hand = true}}),
      row("aks", &ControlPlane::aks, aks_table(), {"Azure runs the control plane. This is the default."}),
      row("kubeadm", &ControlPlane::kubeadm, kubeadm_table(),
          changing(refused(), "The control plane runs on VMs in your subscription, set up with kubeadm.")),
      row("hosted", &ControlPlane::hosted, hosted_table(),
          changing(in_place("the operator rolls the control plane's pods"),
                   "The control plane runs as pods in another cluster, the management cluster.")),
  });
}

Codec<Addon> addon_table() {
  return object<Addon>({
      row("name", &Addon::name, name(), required("The Helm release's name.")),
      row("enabled", &Addon::enabled, boolean(), {"Whether the add-on is installed."}),
      row("chart", &Addon::chart, text(), {"The Helm chart.", "the add-on's name"}),
      row("repository", &Addon::repository, text(), {"The chart repository's URL."}),
      row("version", &Addon::version, text(), {"The chart's version."}),
      row("namespace", &Addon::namespace_name, name(), {"The release's namespace."}),
      row("values", &Addon::values, free_form(), {"The chart's values."}),
  });
}

Codec<Mirrors> mirrors_table() {
  return object<Mirrors>({
      row("charts", &Mirrors::charts, text(),
          {"The URL of a Helm chart repository that replaces the repository of every add-on."}),
      row("images", &Mirrors::images, text(),
          {.meaning = "The host of a container registry that mirrors the nodes' images.", .planes = outside_aks}),
      row("packages", &Mirrors::packages, text(),
          {.meaning = "The URL of a mirror of pkgs.k8s.io, the repository of Kubernetes' packages.",
           .planes = outside_aks}),
  });
}

Codec<Cluster> metadata_table() {
  return object<Cluster>({
      row("name", &Cluster::name, name(),
          required("The cluster's name.", {refused("a new name describes another cluster; the old cluster stays until "
                                                   "you run `destroy` with the old file")})),
      row("labels", &Cluster::labels, map(text()),
          changing(in_place("labels exist only in the file, so nothing is written"),
                   "Labels by which `-l` selects clusters from the file.")),
  });
}

std::vector<Row<Cluster>> cluster_rows() {
  return {
      row("location", &Cluster::location, region(), required("The Azure region, as eastus2.", {refused()})),
      row("resourceGroup", &Cluster::resource_group, name(),
          changing(refused("a new resource group describes another cluster; the old cluster stays until you run "
                           "`destroy` with the old file"),
                   "The cluster's resource group. azkctl creates it if it is missing, and never deletes a group that "
                   "existed before.",
                   "the cluster's name")),
      row("subscription", &Cluster::subscription, guid(),
          changing(refused("a new subscription describes another cluster; the old cluster stays until you run "
                           "`destroy` with the old file"),
                   "The subscription's id.", "the subscription of your sign-in")),
      row("tags", &Cluster::tags, map(text()),
          changing(removes_own_tags, "Tags for every Azure resource of the cluster.")),
      row("deletionProtection", &Cluster::deletion_protection, boolean(),
          changing(in_place("stored as a tag; `destroy` is refused until you write `false` and apply it"),
                   "With true, `destroy` is refused until you write `false` and apply it.")),
      row("kubernetesVersion", &Cluster::kubernetes_version, version(),
          {.meaning = "The Kubernetes version of the control plane.",
           .fallback = "on AKS, Azure's default; otherwise 1.36, or 1.35 with Steward",
           .change = {rolls("an upgrade, one minor version at a time; a downgrade is refused")},
           .arm = {.path = "kubernetesVersion", .azurerm = "kubernetes_version", .by_hand = true}}),
      row("controlPlane", &Cluster::control_plane, control_plane_table(),
          {"Access to the API server, and who runs the control plane: at most one of aks, kubeadm and hosted."}),
      row("network", &Cluster::network, network_table(), {"The VNet, subnets, pod network and egress."}),
      row("nodePools", &Cluster::node_pools, list(pool_codec()),
          required("The node pools: at least one, each with a name and a vmSize.",
                   {replaces("deleting a line keeps the nodes' current value")})),
      row("ssh", &Cluster::ssh, ssh_table(), changing(kept_on_machines, "SSH access to the nodes.")),
      row("machines", &Cluster::machines, machine_settings_table(),
          changing(in_place("no pod restarts"),
                   "An HTTP proxy, certificate authorities and registry logins for all nodes.", {}, outside_aks)),
      row("backup", &Cluster::backup, backup_table(),
          changing(in_place("existing backups are not moved or deleted"),
                   "Hourly backups of etcd and the cluster's keys.", {}, outside_aks)),
      row("bastion", &Cluster::bastion, bastion_table(),
          changing(refused("remove `bastion` from the file, run `apply --prune`, and add it again"),
                   "A bastion VM (jump host) for SSH access.", "none", outside_aks)),
  };
}

std::vector<Row<Cluster>> companion_rows() {
  return {
      row("identity", &Cluster::identity, identities_table(),
          {.meaning = "User-assigned managed identities for the control plane and the kubelet.", .planes = only_aks}),
      row("workloadIdentities", &Cluster::workload_identities, list(workload_identity_table()),
          changing(
              in_place("removing an entry deletes its federated credential and its role assignments; its identity and "
                       "service account stay until `--prune`"),
              "Managed identities for pods (Microsoft Entra Workload ID). Even an empty list turns the feature on.", {},
              only_aks)),
      row("registries", &Cluster::registries, list(azure_id(types::registry)),
          changing(in_place("removing a registry removes its role assignment"),
                   "Ids of the container registries that nodes may pull from.", {}, only_aks)),
      row("roleAssignments", &Cluster::role_assignments, list(role_assignment_table()),
          changing(in_place("removing an entry deletes its role assignment"),
                   "Azure role assignments for the cluster's identities, or for any other principal.")),
      row("manageRoles", &Cluster::manage_roles, boolean(),
          changing(in_place("with false, existing role assignments stay"),
                   "With false, azkctl creates no role assignments, and prints the missing ones.")),
      row("resources", &Cluster::resources, list(resource_table()),
          changing(in_place("the whole body is sent, and Azure may refuse the change; a resource that you remove from "
                            "the file stays until `--prune`, and also needs `--delete-data` if it holds data"),
                   "Other Azure resources to create with the cluster. `destroy` keeps those that hold data, unless you "
                   "pass `--delete-data`.")),
      row("manifests", &Cluster::manifests, list(text()),
          changing(in_place("an object that you remove from the manifests stays until `--prune`"),
                   "Files, folders and kustomizations to apply once the nodes are Ready. Write `[]` for none.",
                   "extras/kubernetes/")),
      row("addons", &Cluster::addons, list(addon_table()),
          changing(in_place("an add-on that you remove from the file stays until `--prune`"),
                   "Helm releases, installed after the manifests.")),
      row("mirrors", &Cluster::mirrors, mirrors_table(),
          changing(in_place("takes effect for machines that join later, and at the next change of an add-on"),
                   "Mirrors of charts, images and packages, for networks without internet access.")),
      row("wave", &Cluster::wave, integer(-1000, 1000),
          changing(in_place("changes only the order in which clusters are applied"),
                   "Clusters of a lower wave are applied first, and destroyed last.")),
      row("waive", &Cluster::waive, list(text()),
          changing(in_place("changes only what `check` reports"),
                   "Ids of the rules that are not reported for this cluster.")),
  };
}

}  // namespace

const Codec<Cluster>& cluster_codec() {
  // Never destroyed, which would take a twentieth of the time of `check`.
  static const auto& codec = *new Codec<Cluster>(object<Cluster>({
      section("apiVersion", constant(api_version), {"The version of this format.", api_version}),
      section("kind", constant("Cluster"), {"What the document describes.", "Cluster"}),
      section("metadata", metadata_table(), required("Holds the cluster's name.")),
      section("spec", object<Cluster>(joined(cluster_rows(), companion_rows())),
              required("Holds the location and the node pools.")),
  }));
  return codec;
}

const Shape& cluster_shape() { return *cluster_codec().shape; }

}  // namespace azkctl::config
