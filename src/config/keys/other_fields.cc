// How the fields of an AKS cluster and pool that have no key can change. The sources are the descriptions in Azure's
// API, the azurerm provider's manual, and learn.microsoft.com/azure/aks/node-disruption-policy.

#include <array>

#include "config/changes.h"

namespace azkctl::config {
namespace {

constexpr auto other_cluster_fields = std::to_array<OtherField>({
    {"/location", refused()},
    {"/extendedLocation", refused()},
    {"/kind", in_place()},
    {"/tags", in_place()},
    {"/identity", in_place()},
    {"aadProfile", in_place()},
    {"aadProfile/tenantID", refused()},
    {"addonProfiles", in_place()},
    {"agentPoolProfiles", in_place()},
    {"aiToolchainOperatorProfile", in_place()},
    {"apiServerAccessProfile/disableRunCommand", in_place()},
    {"apiServerAccessProfile/enablePrivateClusterPublicFQDN", in_place()},
    {"apiServerAccessProfile/subnetId", reimages()},
    {"azureMonitorProfile", in_place()},
    {"bootstrapProfile", in_place("running nodes get the change with `azkctl roll`")},
    {"enableRBAC", refused()},
    {"fqdnSubdomain", refused()},
    {"hostedSystemProfile", refused()},
    {"identityProfile", reimages()},
    {"linuxProfile", refused(keep_machines_value)},
    {"networkProfile/advancedNetworking", in_place()},
    {"networkProfile/advancedNetworking/performance", reimages()},
    {"networkProfile/loadBalancerProfile", in_place()},
    {"networkProfile/loadBalancerSku", refused("move to the Standard load balancer with `az aks update` first")},
    {"networkProfile/natGatewayProfile", in_place()},
    {"networkProfile/networkMode", refused()},
    {"networkProfile/networkPluginMode", reimages()},
    {"networkProfile/podCidrs", in_place("only the IPv4 range can grow")},
    {"networkProfile/serviceCidrs", refused()},
    {"networkProfile/staticEgressGatewayProfile", in_place()},
    {"nodeResourceGroupProfile", in_place()},
    {"oidcIssuerProfile",
     {.way = Way::InPlace, .turn_off_remedy = "AKS cannot turn the OIDC issuer off; delete the line"}},
    {"podIdentityProfile", in_place()},
    {"privateLinkResources", in_place()},
    {"publicNetworkAccess", in_place()},
    {"schedulerProfile", in_place()},
    {"securityProfile/customCATrustCertificates", reimages()},
    {"securityProfile/defender/securityGating", in_place()},
    {"securityProfile/workloadIdentity", in_place()},
    {"serviceMeshProfile/istio/certificateAuthority", in_place()},
    {"serviceMeshProfile/istio/components", in_place()},
    {"servicePrincipalProfile", reimages()},
    {"upgradeSettings", in_place()},
    {"windowsProfile", in_place()},
    {"windowsProfile/adminUsername", refused(keep_machines_value)},
    {"windowsProfile/gmsaProfile", reimages()},
});

constexpr auto other_pool_fields = std::to_array<OtherField>({
    {"artifactStreamingProfile", rolls()},
    {"capacityReservationGroupID", replaces()},
    {"creationData", replaces()},
    {"gatewayProfile", replaces()},
    {"hostGroupID", replaces()},
    {"localDNSProfile", rolls()},
    {"messageOfTheDay", replaces()},
    {"networkProfile", in_place()},
    {"networkProfile/nodePublicIPTags", replaces()},
    {"nodeImageVersion", refused("delete the line; `azkctl roll` installs the newest node image")},
    {"podIPAllocationMode", replaces()},
    {"podSubnetID", replaces()},
    {"powerState", in_place()},
    {"proximityPlacementGroupID", replaces()},
    {"scaleDownMode", in_place()},
    {"securityProfile/sshAccess", rolls()},
    {"type", replaces()},
    {"upgradeSettings/undrainableNodeBehavior", in_place()},
    {"virtualMachineNodesStatus", in_place()},
    {"virtualMachinesProfile", in_place()},
    {"vnetSubnetID", replaces()},
    {"windowsProfile", replaces()},
    {"workloadRuntime", replaces()},
});

}  // namespace

std::span<const OtherField> other_fields(ArmBody body) {
  if (body == ArmBody::Pool) return other_pool_fields;
  return other_cluster_fields;
}

}  // namespace azkctl::config
