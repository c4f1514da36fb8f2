#include "blueprint/machines/cloud_provider.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/machines/load_balancers.h"
#include "blueprint/machines/security_groups.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

constexpr auto config_secret = "azure-cloud-provider";  // The name that the disk driver looks for.
constexpr auto control_plane_role = "node-role.kubernetes.io/control-plane";

std::string made_for(const Site& site) { return "v1:" + site.owner; }

std::string provider_cloud(const std::string& cloud) {
  if (cloud == "AzureUSGovernment") return "AzureUSGovernmentCloud";
  return cloud == "AzureChinaCloud" ? cloud : "AzurePublicCloud";
}

// cloud-provider-azure.sigs.k8s.io/install/configs. It holds no secret, as the machine's identity signs in.
Json azure_json(const Site& site, const ControllerLogin& login) {
  config::TextMap tags = site.cluster.tags;
  tags[marks::made_for_tag] = made_for(site);
  return {{"cloud", provider_cloud(login.cloud)},
          {"tenantId", core::text_at(*login.identity, "/properties/tenantId")},
          {"subscriptionId", site.subscription.name()},
          {"resourceGroup", site.group.name()},
          {"location", site.cluster.location},
          // These two together cover every kind of machine.
          {"vmType", "vmss"},
          {"enableVmssFlexNodes", true},
          {"vnetName", site.vnet.name()},
          {"vnetResourceGroup", site.vnet.group().name()},
          {"subnetName", config::subnet(site.cluster, site.cluster.node_pools.front())->name},
          {"securityGroupName", security_group_of(site, MachineRole::Worker).name()},
          {"securityGroupResourceGroup", site.group.name()},
          {"loadBalancerName", service_balancer(site).name()},
          {"loadBalancerSku", "Standard"},
          {"maximumLoadBalancerRuleCount", 250},
          // Azure refuses a rule that could also carry outbound traffic from a frontend with an outbound rule.
          {"disableOutboundSNAT", config::outbound_type(site.cluster) == config::OutboundType::LoadBalancer},
          {"useManagedIdentityExtension", true},
          {"userAssignedIdentityID", core::text_at(*login.identity, "/properties/clientId")},
          {"useInstanceMetadata", true},
          {"tagsMap", tags}};
}

Json system_object(const char* kind, const char* name) {
  return {{"apiVersion", "v1"}, {"kind", kind}, {"metadata", {{"name", name}, {"namespace", "kube-system"}}}};
}

// kubeadm's own Service always has the range's tenth address.
Json second_dns_service(core::Ipv4 address) {
  const auto port = [](const char* name, const char* protocol) {
    return Json{{"name", name}, {"port", 53}, {"protocol", protocol}};
  };
  Json service = system_object("Service", "azkctl-dns");
  service["spec"] = {{"clusterIP", fmt::to_string(address)},
                     {"selector", {{"k8s-app", "kube-dns"}}},
                     {"ports", Json::array({port("dns", "UDP"), port("dns-tcp", "TCP")})}};
  return service;
}

// It reads azure.json from a Secret only with all three of the first settings. VXLAN needs no routes from it.
Json cloud_controller_values(const Site& site) {
  Json values{{"infra", {{"clusterName", site.short_name}}},
              {"cloudControllerManager",
               {{"cloudConfig", ""},
                {"cloudConfigSecretName", config_secret},
                {"enableDynamicReloading", "true"},
                {"clusterCIDR", fmt::to_string(*config::pod_cidr(site.cluster))},
                {"allocateNodeCidrs", "false"},
                {"configureCloudRoutes", "false"}}}};
  // Only a null takes away the chart's choice of control-plane nodes, of which a tenant has none.
  if (!site.cluster.control_plane.kubeadm) values["cloudControllerManager"]["nodeSelector"] = nullptr;
  // The chart picks its images by the cluster's minor, and renders none for a minor that it does not know.
  if (const int minor = config::kubeadm_version(site.cluster).minor; minor > 36) {
    for (const char* part : {"cloudControllerManager", "cloudNodeManager"}) {
      values[part]["imageRepository"] = "mcr.microsoft.com/oss/v2/kubernetes";
      values[part]["imageTag"] = fmt::format("v1.{}.0", minor);
    }
  }
  return values;
}

// Azure drops IP-in-IP, and its paths carry 1,400 bytes, of which VXLAN takes 50.
Json calico_values(const Site& site) {
  const Json pool{{"cidr", fmt::to_string(*config::pod_cidr(site.cluster))}, {"encapsulation", "VXLAN"}};
  const Json off{{"enabled", false}};
  // By default the operator tolerates a cordon too, and so comes back to a node that is being drained.
  Json tolerations = Json::array();
  for (const char* key :
       {control_plane_role, "node.kubernetes.io/not-ready", "node.cloudprovider.kubernetes.io/uninitialized"})
    tolerations.push_back({{"key", key}, {"operator", "Exists"}});
  return {{"installation",
           {{"cni", {{"type", "Calico"}, {"ipam", {{"type", "Calico"}}}}},
            {"calicoNetwork", {{"bgp", "Disabled"}, {"mtu", 1350}, {"ipPools", Json::array({pool})}}}}},
          {"tolerations", tolerations},
          {"goldmane", off},
          {"whisker", off}};
}

// Its controllers listen on the host, so a node takes only one.
int disk_controllers(const config::Cluster& cluster) {
  if (const auto& kubeadm = cluster.control_plane.kubeadm) return std::min(kubeadm->count, 2);
  const auto has_two = [](const config::NodePool& pool) {
    return pool.taints.empty() && (pool.autoscale ? pool.autoscale->min : pool.count.value_or(0)) > 1;
  };
  return std::ranges::any_of(cluster.node_pools, has_two) ? 2 : 1;
}

Json disk_driver_values(const Site& site, const ControllerLogin& login) {
  const bool has_image_disks = std::ranges::any_of(
      site.cluster.node_pools, [](const config::NodePool& pool) { return pool.image_disk.has_value(); });
  return {{"cloud", provider_cloud(login.cloud)},
          {"controller",
           {{"runOnControlPlane", site.cluster.control_plane.kubeadm.has_value()},
            {"replicas", disk_controllers(site.cluster)}}},
          {"node", {{"reservedDataDiskSlotNum", has_image_disks ? 1 : 0}}},
          {"windows", {{"enabled", false}}}};
}

// Its minor must be the cluster's. These were the newest patches in August 2026, and every later minor has a first.
std::string autoscaler_tag(int minor) {
  const std::map<int, int> patches{{31, 5}, {32, 7}, {33, 6}, {34, 5}, {35, 2}, {36, 1}};
  return fmt::format("v1.{}.{}", minor, patches.contains(minor) ? patches.at(minor) : 0);
}

// Without a location it knows only the sizes of a built-in table. Only from the host's network does it reach the
// machine's identity, and there its successor would wait for its port.
Json autoscaler_values(const Site& site, const ControllerLogin& login) {
  const Json place = site.cluster.control_plane.kubeadm ? Json{{control_plane_role, ""}} : Json::object();
  return {{"cloudProvider", "azure"},
          {"autoDiscovery", {{"clusterName", site.short_name}}},
          {"azureSubscriptionID", site.subscription.name()},
          {"azureResourceGroup", site.group.name()},
          {"azureUseManagedIdentityExtension", true},
          {"azureUserAssignedIdentityID", core::text_at(*login.identity, "/properties/clientId")},
          {"image", {{"tag", autoscaler_tag(config::kubeadm_version(site.cluster).minor)}}},
          {"extraEnv",
           {{"AZURE_ENABLE_VMSS_FLEX", "true"},
            {"AZURE_ENABLE_DYNAMIC_INSTANCE_LIST", "true"},
            {"LOCATION", site.cluster.location},
            {"ARM_CLOUD", provider_cloud(login.cloud)}}},
          {"hostNetwork", true},
          {"updateStrategy", {{"rollingUpdate", {{"maxSurge", 0}, {"maxUnavailable", 1}}}}},
          {"nodeSelector", place},
          {"tolerations", Json::array({{{"key", control_plane_role}, {"operator", "Exists"}}})}};
}

}  // namespace

bool is_made_for(const Site& site, const Json& body) {
  return core::text_at(body, core::child_pointer("/tags", marks::made_for_tag)) == made_for(site);
}

std::vector<core::Document> provider_objects(const Site& site, const ControllerLogin& login) {
  Json secret = system_object("Secret", config_secret);
  secret["data"] = {{"cloud-config", pki::base64(core::dump(azure_json(site, login), 2))}};
  std::vector<core::Document> objects{core::Document(secret)};
  if (const core::Ipv4 dns = config::dns_service_ip(site.cluster); dns != config::service_cidr(site.cluster).at(10))
    objects.emplace_back(second_dns_service(dns));
  return objects;
}

Json storage_class(const Site& site) {
  return {{"apiVersion", "storage.k8s.io/v1"},
          {"kind", "StorageClass"},
          {"metadata",
           {{"name", "managed-csi"}, {"annotations", {{"storageclass.kubernetes.io/is-default-class", "true"}}}}},
          {"provisioner", "disk.csi.azure.com"},
          {"parameters",
           {{"skuName", "StandardSSD_LRS"}, {"tags", fmt::format("{}={}", marks::made_for_tag, made_for(site))}}},
          {"reclaimPolicy", "Delete"},
          {"volumeBindingMode", "WaitForFirstConsumer"},
          {"allowVolumeExpansion", true}};
}

Json chart_values(const Site& site, const ControllerLogin& login, std::string_view chart) {
  if (chart == "cloud-provider-azure") return cloud_controller_values(site);
  if (chart == "tigera-operator") return calico_values(site);
  return chart == "azuredisk-csi-driver" ? disk_driver_values(site, login) : autoscaler_values(site, login);
}

std::optional<int> built_in_replicas(const config::Cluster& cluster, std::string_view namespace_name,
                                     std::string_view name) {
  if (cluster.plane == config::Plane::Aks || namespace_name != "kube-system" || name != "csi-azuredisk-controller")
    return std::nullopt;
  const auto written = std::ranges::find(cluster.addons, "azuredisk-csi-driver", &config::Addon::name);
  if (written == cluster.addons.end()) return disk_controllers(cluster);
  if (!written->enabled) return std::nullopt;
  return static_cast<int>(core::integer_at(*written->values, "/controller/replicas", disk_controllers(cluster)));
}

}  // namespace azkctl::blueprint
