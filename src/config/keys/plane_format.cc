// The rows of the field table for a control plane that is the user's own: kubeadm's, or a hosted one.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

template <typename Components, typename Value, typename... Rows>
Codec<Components> component_table(const Codec<Value>& codec, Rows... more) {
  return object<Components>({
      row("apiServer", &Components::api_server, codec, {"For kube-apiserver."}),
      row("controllerManager", &Components::controller_manager, codec, {"For kube-controller-manager."}),
      row("scheduler", &Components::scheduler, codec, {"For kube-scheduler."}),
      std::move(more)...,
  });
}

std::vector<Row<PlaneSettings>> plane_settings_rows(Change change) {
  const auto oidc = object<Oidc>({
      row("issuer", &Oidc::issuer, plain_url({"https"}), required("The issuer URL of the provider.")),
      row("clientId", &Oidc::client_id, text(), required("The audience that tokens must have.")),
      row("usernameClaim", &Oidc::username_claim, text(),
          {"The claim that holds the user name. Kubernetes sees the name with the prefix `oidc:`."}),
      row("groupsClaim", &Oidc::groups_claim, text(),
          {"The claim that lists the groups. Kubernetes sees each with the prefix `oidc:`."}),
  });
  const auto entra = object<EntraApplication>({
      row("tenantId", &EntraApplication::tenant_id, guid(), required("The id of the Microsoft Entra tenant.")),
      row("clientId", &EntraApplication::client_id, guid(), required("The client id of your app registration.")),
  });
  return {
      row("certSANs", &PlaneSettings::cert_sans, list(text()),
          changing(change, "More names for the API server's certificate.")),
      row("admissionPlugins", &PlaneSettings::admission_plugins, list(text()),
          changing(change, "Admission plugins to enable.")),
      row("extraArgs", &PlaneSettings::extra_args, component_table<PlaneArguments>(list(text())),
          changing(change, "More command-line arguments, each as --FLAG=VALUE.")),
      row("files", &PlaneSettings::files, map(text()),
          changing(change,
                   "Local files that extraArgs refers to, as NAME: PATH. The control plane's components find each at "
                   "/etc/kubernetes/files/NAME.")),
      row("oidc", &PlaneSettings::oidc, oidc, changing(change, "Sign-in through an OpenID Connect provider.", "none")),
      row("entra", &PlaneSettings::entra, entra,
          changing(change, "Sign-in through Microsoft Entra ID. Users and groups are named `entra:OBJECT-ID`.",
                   "none")),
  };
}

Result<std::string> parse_container_id(std::string_view written) {
  const ResourceId id{std::string(written)};
  if (id.is_a(types::blob_container) && id.parent().name() == "default" &&
      parse_id_of(id.parent().parent().text(), types::storage_account) &&
      id.name().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos)
    return id.text();
  return fail(fmt::format("'{}' is not the id of a blob container", written),
              "write /subscriptions/GUID/resourceGroups/GROUP/providers/Microsoft.Storage/storageAccounts/ACCOUNT/"
              "blobServices/default/containers/NAME");
}

}  // namespace

Codec<Kubeadm> kubeadm_table() {
  constexpr Change one_at_a_time = rolls("one machine at a time");
  std::vector<Row<Kubeadm>> rows{
      row("count", &Kubeadm::count, integer(1),
          changing(in_place("members join or leave etcd one at a time"),
                   "The number of control-plane machines: 1, 3 or 5.")),
      row("vmSize", &Kubeadm::vm_size, name(), changing(one_at_a_time, "The VM size of the control-plane machines.")),
      row("compute", &Kubeadm::compute, choice<Compute>(),
          {"How the VMs are grouped: a Flexible or Uniform scale set, or an availability set."}),
      row("zones", &Kubeadm::zones, list(integer(1, 9)), {"Availability zones to spread over.", "none"}),
      row("faultDomains", &Kubeadm::fault_domains, integer(1), {"The number of fault domains to spread over."}),
      row("updateDomains", &Kubeadm::update_domains, integer(1),
          {"The number of update domains of an availability set."}),
      row("image", &Kubeadm::image, text(),
          changing(one_at_a_time, "An image URN, or a gallery or managed image's id.", "Ubuntu 24.04")),
      row("osDisk", &Kubeadm::os_disk, disk_table({.change = {refused()}}, {.change = {one_at_a_time}}),
          {"The OS disk."}),
      row("imageDisk", &Kubeadm::image_disk, disk_table(), {"A separate disk for container images.", "none"}),
      row("subnet", &Kubeadm::subnet, name(), {"The machines' subnet, one of network.subnets.", "the first subnet"}),
      row("beforeJoin", &Kubeadm::before_join, list(command()),
          changing(one_at_a_time, "Bash commands that each machine runs as root before it joins.")),
  };
  constexpr Change restarts =
      in_place("one machine at a time; a machine is rolled back if its control-plane components do not start");
  return object<Kubeadm>(joined(std::move(rows), rows_within(&Kubeadm::settings, plane_settings_rows(restarts))));
}

Codec<Hosted> hosted_table() {
  const auto resources = object<Resources>({
      row("requests", &Resources::requests, map(quantity()), {"What each replica reserves."}),
      row("limits", &Resources::limits, map(quantity()), {"What each replica may use."}),
  });
  std::vector<Row<Hosted>> rows{
      row("managementCluster", &Hosted::management_cluster, name(),
          required("The AKS cluster that runs this control plane.", {refused()})),
      row("managementResourceGroup", &Hosted::management_resource_group, name(),
          changing(refused(), "The management cluster's resource group.",
                   "the group that this file gives that cluster, otherwise that cluster's name")),
      row("operator", &Hosted::operator_kind, choice<Operator>(),
          changing(refused(), "The operator that runs the control plane.")),
      row("namespace", &Hosted::namespace_name, name(),
          changing(refused(), "The control plane's namespace in the management cluster.", "the cluster's name")),
      row("replicas", &Hosted::replicas, integer(1), {"The number of control-plane pods."}),
      row("dataStore", &Hosted::data_store, name(),
          changing(refused(), "The name of the operator's DataStore that holds the cluster's data.")),
      row("dnsLabel", &Hosted::dns_label, text(),
          changing(in_place("the old name stops resolving, and `apply` saves a new kubeconfig"),
                   "The DNS label of the public endpoint.", "NAME-HASH")),
      row("port", &Hosted::port, integer(1, 65535), changing(refused(), "The API server's port.")),
      row("konnectivityPort", &Hosted::konnectivity_port, integer(1, 65535), {"The konnectivity server's port."}),
      row("labels", &Hosted::labels, map(text()), {"Labels for the control plane's objects."}),
      row("resources", &Hosted::resources,
          component_table<PlaneResources>(resources, row("konnectivity", &PlaneResources::konnectivity, resources,
                                                         {"For the konnectivity server."})),
          {"CPU and memory of the control plane's containers.", "500m and 1Gi for a pod"}),
      row("neighbors", &Hosted::neighbours, list(cidr()),
          changing(in_place("a range that you remove is blocked again"),
                   "Private ranges that may reach the tenant's machines and internal endpoint, and that the machines "
                   "may reach.",
                   "no other range of the VNet")),
  };
  constexpr Change rolls_pods = in_place("the operator rolls the control plane's pods");
  return object<Hosted>(joined(std::move(rows), rows_within(&Hosted::settings, plane_settings_rows(rolls_pods))));
}

Codec<Backup> backup_table() {
  return object<Backup>({
      row("enabled", &Backup::enabled, boolean(),
          {"With false, no backup is taken, and a lost control plane cannot be restored."}),
      row("container", &Backup::container, scalar<std::string>({.noun = "an Azure id"}, parse_container_id),
          {"Your own blob container, for this cluster only. It stays when the cluster is destroyed.",
           "a container in a storage account that is deleted with the cluster"}),
  });
}

}  // namespace azkctl::config
