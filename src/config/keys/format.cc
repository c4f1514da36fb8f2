#include "config/keys/format.h"

#include "base/core/azure_types.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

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

Codec<Cluster> metadata_table() {
  return object<Cluster>({
      row("name", &Cluster::name, name(),
          required(
              "The cluster's name.",
              {refused("another name is another cluster; the old one stays until it is destroyed with the old file")})),
      row("labels", &Cluster::labels, map(text()),
          changing(in_place("they stay in the file"), "Labels by which `-l` chooses among the file's clusters.")),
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
      row("machines", &Cluster::machines, machine_settings_table(),
          changing(in_place("no pod restarts"), "What all nodes need in a company's network.", {}, outside_aks)),
      row("backup", &Cluster::backup, backup_table(),
          changing(in_place("the backups that exist stay where they are"),
                   "Hourly backups of etcd and the cluster's keys.", {}, outside_aks)),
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
      row("wave", &Cluster::wave, integer(-1000, 1000),
          changing(in_place("it changes only the order of a run"),
                   "Clusters of a lower wave are applied first, and destroyed last.")),
      row("waive", &Cluster::waive, list(text()),
          changing(in_place("it changes only what `check` says"), "Ids of rules not to report for this cluster.")),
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
