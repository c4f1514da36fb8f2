#include "resources/data_types.h"

#include <algorithm>
#include <array>

#include "base/core/text.h"

namespace azkctl::resources {
namespace {

// With all their children. A DNS zone is only its records, and those are asked for.
constexpr auto settings_types = std::to_array<std::string_view>({
    "Microsoft.AlertsManagement",
    "Microsoft.Authorization",
    "Microsoft.Compute/availabilitySets",
    "Microsoft.Compute/capacityReservationGroups",
    "Microsoft.Compute/hostGroups",
    "Microsoft.Compute/proximityPlacementGroups",
    "Microsoft.Consumption/budgets",
    "Microsoft.ContainerService/managedClusters/maintenanceConfigurations",
    "Microsoft.ContainerService/managedClusters/trustedAccessRoleBindings",
    "Microsoft.Insights/actionGroups",
    "Microsoft.Insights/activityLogAlerts",
    "Microsoft.Insights/autoscaleSettings",
    "Microsoft.Insights/dataCollectionEndpoints",
    "Microsoft.Insights/dataCollectionRuleAssociations",
    "Microsoft.Insights/dataCollectionRules",
    "Microsoft.Insights/diagnosticSettings",
    "Microsoft.Insights/metricAlerts",
    "Microsoft.Insights/scheduledQueryRules",
    "Microsoft.KubernetesConfiguration/extensions",
    "Microsoft.ManagedIdentity",
    "Microsoft.Network/applicationGateways",
    "Microsoft.Network/applicationGatewayWebApplicationFirewallPolicies",
    "Microsoft.Network/applicationSecurityGroups",
    "Microsoft.Network/azureFirewalls",
    "Microsoft.Network/bastionHosts",
    "Microsoft.Network/ddosProtectionPlans",
    "Microsoft.Network/dnsZones",
    "Microsoft.Network/firewallPolicies",
    "Microsoft.Network/ipGroups",
    "Microsoft.Network/loadBalancers",
    "Microsoft.Network/natGateways",
    "Microsoft.Network/networkInterfaces",
    "Microsoft.Network/networkSecurityGroups",
    "Microsoft.Network/privateDnsZones",
    "Microsoft.Network/privateEndpoints",
    "Microsoft.Network/privateLinkServices",
    "Microsoft.Network/publicIPAddresses",
    "Microsoft.Network/publicIPPrefixes",
    "Microsoft.Network/routeTables",
    "Microsoft.Network/virtualNetworks",
});

// Children of any type that only say how their parent behaves.
constexpr auto settings_children = std::to_array<std::string_view>(
    {"/configurations", "/firewallrules", "/managementpolicies", "/virtualnetworkrules"});

// After "azurerm_". Nothing can be asked about their children, so zones and VNets are not among them.
constexpr auto terraform_settings_types = std::to_array<std::string_view>({
    "application_security_group",
    "federated_identity_credential",
    "key_vault_access_policy",
    "lb",
    "management_lock",
    "monitor_action_group",
    "monitor_diagnostic_setting",
    "monitor_metric_alert",
    "nat_gateway",
    "network_interface",
    "network_security_group",
    "network_security_rule",
    "private_dns_zone_virtual_network_link",
    "private_endpoint",
    "public_ip",
    "public_ip_prefix",
    "role_assignment",
    "role_definition",
    "route",
    "route_table",
    "subnet",
    "user_assigned_identity",
    "virtual_network_peering",
});

constexpr auto child_collections = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Microsoft.DBforMySQL/flexibleServers", "databases"},
    {"Microsoft.DBforPostgreSQL/flexibleServers", "databases"},
    {"Microsoft.DocumentDB/databaseAccounts", "mongodbDatabases"},
    {"Microsoft.DocumentDB/databaseAccounts", "sqlDatabases"},
    {"Microsoft.EventHub/namespaces", "eventhubs"},
    {"Microsoft.KeyVault/vaults", "keys"},
    {"Microsoft.KeyVault/vaults", "secrets"},
    {"Microsoft.ManagedIdentity/userAssignedIdentities", "federatedIdentityCredentials"},
    {"Microsoft.NetApp/netAppAccounts", "capacityPools"},
    {"Microsoft.Network/dnsZones", "all"},
    {"Microsoft.Network/firewallPolicies", "ruleCollectionGroups"},
    {"Microsoft.Network/privateDnsZones", "ALL"},
    {"Microsoft.Network/privateDnsZones", "virtualNetworkLinks"},
    {"Microsoft.ServiceBus/namespaces", "queues"},
    {"Microsoft.ServiceBus/namespaces", "topics"},
    {"Microsoft.Sql/servers", "databases"},
    {"Microsoft.Storage/storageAccounts", "blobServices/default/containers"},
    {"Microsoft.Storage/storageAccounts", "fileServices/default/shares"},
    {"Microsoft.Storage/storageAccounts", "queueServices/default/queues"},
    {"Microsoft.Storage/storageAccounts", "tableServices/default/tables"},
});

}  // namespace

bool holds_no_data(const ResourceId& id) {
  const std::string type = core::lower(id.type());
  const auto is_within = [&](std::string_view listed) { return (type + "/").starts_with(core::lower(listed) + "/"); };
  const auto is_child = [&](std::string_view ending) { return type.ends_with(ending) && id.parent() != id.group(); };
  return std::ranges::any_of(settings_types, is_within) || std::ranges::any_of(settings_children, is_child);
}

bool terraform_type_holds_no_data(std::string_view type) {
  constexpr std::string_view provider = "azurerm_";
  if (!type.starts_with(provider)) return false;
  return std::ranges::contains(terraform_settings_types, type.substr(provider.size())) ||
         type.starts_with("azurerm_lb_") || type.ends_with("_association") || type.ends_with("_firewall_rule") ||
         (type.contains("_dns_") && type.ends_with("_record"));
}

std::vector<std::string_view> collections_within(const ResourceId& id) {
  std::vector<std::string_view> paths;
  for (const auto& [type, path] : child_collections) {
    if (id.is_a(type)) paths.push_back(path);
  }
  return paths;
}

}  // namespace azkctl::resources
