// The rows of the field table for `controlPlane.aks`. feature_format.cc and security_format.cc have more of them.

#include "base/core/azure_types.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

std::vector<Row<Aks>> service_rows() {
  return {
      row("tier", &Aks::tier, choice<Tier>(),
          {.meaning = "The pricing tier.",
           .change = {in_place("deleting the line sets the tier back to Free")},
           .arm = {"/sku/tier", "sku_tier", {"Free", "Standard|Paid", "Premium"}}}),
      row("automatic", &Aks::automatic, boolean(),
          {.meaning = "Creates an AKS Automatic cluster, which uses the Standard tier, the Stable channel, Microsoft "
                      "Entra ID with Azure RBAC, Cilium and node auto-provisioning.",
           .usual = "false",
           .change = {in_place("Automatic can be turned off, but not on; when you turn it off, write the settings that "
                               "you want to keep")},
           .arm = {"/sku/name", "", {"Base", "Automatic"}}}),
      row("longTermSupport", &Aks::long_term_support, boolean(),
          {.meaning = "A second year of patches for a Kubernetes minor version. It needs the Premium tier.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"supportPlan", "support_plan", {"KubernetesOfficial", "AKSLongTermSupport"}}}),
      row("dnsPrefix", &Aks::dns_prefix, text(),
          {.meaning = "The start of the API server's host name.",
           .fallback = "the cluster's name",
           .change = {refused()},
           .arm = {"dnsPrefix", "dns_prefix"}}),
      row("nodeResourceGroup", &Aks::node_resource_group, name(),
          {.meaning = "The resource group that AKS creates for the nodes.",
           .fallback = "MC_GROUP_NAME_REGION",
           .change = {refused()},
           .arm = {"nodeResourceGroup", "node_resource_group"}}),
      row("upgradeChannel", &Aks::upgrade_channel, choice<UpgradeChannel>(),
          {.meaning = "Lets AKS upgrade the cluster automatically. kubernetesVersion is then the minimum version.",
           .change = {in_place("with a channel, `kubernetesVersion` is the minimum version")},
           .arm = {"autoUpgradeProfile/upgradeChannel",
                   "automatic_upgrade_channel automatic_channel_upgrade",
                   {"none", "patch", "stable", "rapid", "node-image"}}}),
      row("entra", &Aks::entra, entra_table(),
          {.meaning = "Users and azkctl sign in through Microsoft Entra ID.",
           .fallback = "sign-in with client certificates",
           .change = {{.way = Way::InPlace,
                       .remark = "once Entra ID is on, deleting `entra` is refused; an omitted `disableLocalAccounts` "
                                 "keeps its value; client certificates that Azure has issued stay valid",
                       .turn_off_remedy =
                           "AKS cannot stop using Microsoft Entra ID; keep at least `entra: {}` in the file"}},
           .arm =
               {"aadProfile/managed",
                "azure_active_directory_role_based_access_control role_based_access_control.azure_active_directory"}}),
  };
}

Codec<StorageDrivers> storage_table() {
  const auto about = [](std::string_view meaning, const char* usual, const std::string& name,
                        const std::string& argument) {
    return About{.meaning = meaning,
                 .usual = usual,
                 .arm = {"storageProfile/" + name + "/enabled", "storage_profile." + argument + "_enabled"}};
  };
  return object<StorageDrivers>({
      row("disk", &StorageDrivers::disk, boolean(),
          about("The CSI driver for Azure Disks.", "true", "diskCSIDriver", "disk_driver")),
      row("file", &StorageDrivers::file, boolean(),
          about("The CSI driver for Azure Files.", "true", "fileCSIDriver", "file_driver")),
      row("blob", &StorageDrivers::blob, boolean(),
          about("The CSI driver for Azure Blob Storage.", "false", "blobCSIDriver", "blob_driver")),
      row("snapshots", &StorageDrivers::snapshots, boolean(),
          about("The volume snapshot controller.", "true", "snapshotController", "snapshot_controller")),
  });
}

Codec<Prometheus> prometheus_table() {
  return object<Prometheus>({
      row("workspace", &Prometheus::workspace, link(types::monitor_workspace),
          {.meaning = "The Azure Monitor workspace that receives the metrics.",
           .fallback = "none; a data collection rule made outside azkctl decides where the metrics go"}),
      row("labels", &Prometheus::labels, text(),
          {.meaning = "Kubernetes labels to keep in the metrics, as pods=[app],nodes=[zone].",
           .arm = {"azureMonitorProfile/metrics/kubeStateMetrics/metricLabelsAllowlist",
                   "monitor_metrics.labels_allowed"}}),
      row("annotations", &Prometheus::annotations, text(),
          {.meaning = "Kubernetes annotations to keep in the metrics, in the same form as labels.",
           .arm = {"azureMonitorProfile/metrics/kubeStateMetrics/metricAnnotationsAllowList",
                   "monitor_metrics.annotations_allowed"}}),
  });
}

Codec<Istio> istio_table() {
  const auto gateway = object<IngressGateway>({
      row("mode", &IngressGateway::mode, choice<GatewayMode>(),
          {.meaning = "External gives the gateway a public IP address, and Internal a private one.", .required = true}),
      row("enabled", &IngressGateway::enabled, boolean(), {"Whether the gateway runs."}),
  });
  return object<Istio>({
      row("revisions", &Istio::revisions, list(name()),
          {.meaning = "The Istio revisions, as [asm-1-27]. List two during an upgrade.",
           .fallback = "chosen by AKS",
           .change = {in_place("add the next revision, move the workloads to it, and then remove the old revision")},
           .arm = {.path = "serviceMeshProfile/istio/revisions",
                   .azurerm = "service_mesh_profile.revisions",
                   .omitted = Omitted::Kept}}),
      row("ingressGateways", &Istio::ingress_gateways, list(gateway),
          {.meaning = "Istio's ingress gateways, at most one for each mode.",
           .arm = {"serviceMeshProfile/istio/components/ingressGateways"}}),
  });
}

Codec<Flux> flux_table() {
  const auto source = object<FluxSource>({
      row("name", &FluxSource::name, name(), {.meaning = "The name of the Flux configuration.", .required = true}),
      row("url", &FluxSource::url, plain_url({"https", "http", "ssh"}),
          {.meaning = "The URL of the Git repository.", .required = true}),
      row("branch", &FluxSource::branch, text(), {"The branch to follow.", "main"}),
      row("tag", &FluxSource::tag, text(), {"A Git tag to follow instead of a branch."}),
      row("path", &FluxSource::path, text(), {"The folder of the repository to apply.", "the repository's root"}),
      row("namespace", &FluxSource::namespace_name, name(),
          {.meaning = "The namespace in which Flux keeps its objects for this source.",
           .change = {refused("also give the source a new name")}}),
      row("secret", &FluxSource::secret, name(),
          {"A Secret in the source's namespace that holds the credentials for the repository.", "none"}),
      row("intervalSeconds", &FluxSource::interval_seconds, integer(1),
          {"How often Flux fetches and applies the repository, in seconds."}),
      row("prune", &FluxSource::prune, boolean(),
          {"Flux deletes objects that are removed from the folder, and all of the source's objects when the source is "
           "removed."}),
  });
  return object<Flux>(
      {row("sources", &Flux::sources, list(source), {"The Git repositories that Flux applies to the cluster."})});
}

std::vector<Row<Aks>> workload_rows() {
  const auto provisioning = object<NodeAutoProvisioning>(
      {row("defaultPools", &NodeAutoProvisioning::default_pools, boolean(),
           {.meaning = "AKS creates default Karpenter NodePools. With false, write your own.",
            .arm = {"nodeProvisioningProfile/defaultNodePools",
                    "node_provisioning_profile.default_node_pools",
                    {"None", "Auto"}}})});
  return {
      row("prometheus", &Aks::prometheus, prometheus_table(),
          {.meaning = "Sends metrics to Azure Monitor managed Prometheus.",
           .fallback = "off",
           .change = {in_place("deleting the line stops sending metrics; the workspace and its data stay")},
           .arm = {"azureMonitorProfile/metrics/enabled", "monitor_metrics"}}),
      row("costAnalysis", &Aks::cost_analysis, boolean(),
          {.meaning = "Shows the cluster's cost by Kubernetes namespace.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"metricsProfile/costAnalysis/enabled", "cost_analysis_enabled"}}),
      row("storage", &Aks::storage, storage_table(),
          {.meaning = "AKS's storage drivers.",
           .change = {in_place(
               "volumes of a driver that is off cannot be mounted; deleting a line restores its default")}}),
      row("verticalPodAutoscaler", &Aks::vertical_pod_autoscaler, boolean(),
          {.meaning = "The Vertical Pod Autoscaler, which sets the requests of pods from their actual usage.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"workloadAutoScalerProfile/verticalPodAutoscaler/enabled",
                   "workload_autoscaler_profile.vertical_pod_autoscaler_enabled"}}),
      row("nodeAutoProvisioning", &Aks::node_auto_provisioning, provisioning,
          {.meaning = "Node auto-provisioning (Karpenter) creates nodes for Pending pods, in addition to the pools. "
                      "`{}` turns it on.",
           .fallback = "off",
           .change = {in_place(
               "deleting the line turns the feature off, which AKS refuses while auto-provisioned nodes exist")},
           .arm = {"nodeProvisioningProfile/mode", "node_provisioning_profile.mode", {"Manual", "Auto"}}}),
      row("gatewayApi", &Aks::gateway_api, boolean(),
          {.meaning = "AKS installs and updates the Gateway API's CustomResourceDefinitions.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"ingressProfile/gatewayAPI/installation", "", {"Disabled", "Standard"}}}),
      row("istio", &Aks::istio, istio_table(),
          {.meaning = "AKS's Istio service mesh. `{}` turns it on.",
           .fallback = "off",
           .change = {turns_off},
           .arm = {"serviceMeshProfile/mode", "service_mesh_profile.mode", {"Disabled", "Istio"}}}),
      row("flux", &Aks::flux, flux_table(),
          {.meaning = "AKS's Flux extension. `{}` turns it on.",
           .fallback = "off",
           .change = {in_place("removing a source may delete its workloads, and so needs `--delete-data`")}}),
      row("arm", &Aks::arm, free_form(types::managed_cluster),
          {.meaning = "A JSON merge patch on the cluster's ARM body.", .change = {in_place(patch_remark)}}),
  };
}

}  // namespace

Codec<Aks> aks_table() {
  return object<Aks>(
      joined(service_rows(), security_rows(), rows_within(&Aks::features, feature_rows()), workload_rows()));
}

}  // namespace azkctl::config
