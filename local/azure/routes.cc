#include "local/azure/routes.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "local/azure/aks/maintenance.h"
#include "local/azure/aks/managed_cluster.h"
#include "local/azure/aks/node_image.h"
#include "local/azure/aks/pool_machines.h"
#include "local/azure/aks/power.h"
#include "local/azure/aks/versions.h"
#include "local/azure/compute/instances.h"
#include "local/azure/compute/quota.h"
#include "local/azure/compute/scripts.h"
#include "local/azure/groups.h"
#include "local/azure/identity/federation.h"
#include "local/azure/identity/roles.h"
#include "local/azure/monitoring.h"
#include "local/azure/network/network.h"
#include "local/azure/network/peering.h"
#include "local/azure/offers.h"
#include "local/azure/operations.h"
#include "local/azure/other_types.h"
#include "local/azure/resources.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

struct Route {
  std::string_view method;
  std::string_view type;  // Followed by "/*" if the path ends in a name. "{type}" is any of types.json.
  Answer<Reply> (*handler)(Subscription&, const Call&);
};

constexpr std::array routes{
    Route{"GET", "subscriptions", get_subscription},
    Route{"GET", "subscriptions/*", get_subscription},
    Route{"GET", "locations", list_locations},
    Route{"GET", "providers", get_providers},
    Route{"GET", "providers/*", get_providers},
    Route{"GET", "resources", list_resources},
    Route{"GET", "operationresults/*", poll_result},
    Route{"GET", "resourceGroups", list_groups},
    Route{"GET", "resourceGroups/*", get_resource},
    Route{"HEAD", "resourceGroups/*", head_group},
    Route{"PUT", "resourceGroups/*", put_group},
    Route{"PATCH", "resourceGroups/*", put_group},
    Route{"DELETE", "resourceGroups/*", delete_group},
    Route{"GET", "Microsoft.Resources/tags/*", serve_tags},
    Route{"PUT", "Microsoft.Resources/tags/*", serve_tags},
    Route{"PATCH", "Microsoft.Resources/tags/*", serve_tags},

    Route{"GET", "Microsoft.Authorization/permissions", list_permissions},
    Route{"GET", "Microsoft.Authorization/roleDefinitions", get_role_definitions},
    Route{"GET", "Microsoft.Authorization/roleDefinitions/*", get_role_definitions},
    Route{"GET", "Microsoft.Authorization/roleAssignments", list_assignments},
    Route{"GET", "Microsoft.Authorization/roleAssignments/*", get_assignment},
    Route{"PUT", "Microsoft.Authorization/roleAssignments/*", put_assignment},
    Route{"DELETE", "Microsoft.Authorization/roleAssignments/*", delete_assignment},

    Route{"PUT", "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials/*", put_credential},
    Route{"DELETE", "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials/*",
          delete_credential},

    Route{"GET", "Microsoft.Compute/skus", list_skus},
    Route{"GET", "Microsoft.Compute/locations/usages", list_compute_usages},
    Route{"GET", "Microsoft.Compute/locations/DiskOperations/*", poll_status},
    Route{"GET", "Microsoft.Compute/locations/operations/*", poll_status},
    Route{"GET", "Microsoft.Compute/virtualMachines", list_machines},
    Route{"GET", "Microsoft.Compute/virtualMachines/instanceView", get_instance_view},
    Route{"POST", "Microsoft.Compute/virtualMachines/runCommand", run_command_action},
    Route{"GET", "Microsoft.Compute/virtualMachineScaleSets/instanceView", get_instance_view},
    Route{"GET", "Microsoft.Compute/virtualMachineScaleSets/networkInterfaces", list_instance_interfaces},
    Route{"POST", "Microsoft.Compute/virtualMachineScaleSets/delete", delete_instances},
    Route{"POST", "Microsoft.Compute/virtualMachineScaleSets/manualupgrade", upgrade_instances},
    Route{"GET", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines", list_instances},
    Route{"GET", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/instanceView", get_instance_view},
    Route{"POST", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/runCommand", run_command_action},

    Route{"GET", "Microsoft.ContainerService/locations/kubernetesVersions", list_kubernetes_versions},
    Route{"GET", "Microsoft.ContainerService/locations/operations/*", poll_status},
    Route{"GET", "Microsoft.ContainerService/locations/operationresults/*", poll_result},
    Route{"GET", "Microsoft.ContainerService/managedClusters/availableAgentPoolVersions", list_pool_versions},
    Route{"POST", "Microsoft.ContainerService/managedClusters/listClusterAdminCredential", list_credentials},
    Route{"POST", "Microsoft.ContainerService/managedClusters/listClusterUserCredential", list_credentials},
    Route{"POST", "Microsoft.ContainerService/managedClusters/agentPools/deleteMachines", delete_pool_machines},
    Route{"POST", "Microsoft.ContainerService/managedClusters/agentPools/upgradeNodeImageVersion", upgrade_node_image},
    Route{"GET", "Microsoft.ContainerService/managedClusters/agentPools/upgradeProfiles/*", get_pool_upgrades},
    Route{"POST", "Microsoft.ContainerService/managedClusters/stop", switch_power},
    Route{"POST", "Microsoft.ContainerService/managedClusters/start", switch_power},
    Route{"GET", "Microsoft.ContainerService/managedClusters/maintenanceConfigurations", serve_maintenance},
    Route{"GET", "Microsoft.ContainerService/managedClusters/maintenanceConfigurations/*", serve_maintenance},
    Route{"PUT", "Microsoft.ContainerService/managedClusters/maintenanceConfigurations/*", serve_maintenance},
    Route{"DELETE", "Microsoft.ContainerService/managedClusters/maintenanceConfigurations/*", serve_maintenance},

    Route{"GET", "Microsoft.Insights/dataCollectionRuleAssociations", serve_monitoring_extension},
    Route{"GET", "Microsoft.Insights/dataCollectionRuleAssociations/*", serve_monitoring_extension},
    Route{"PUT", "Microsoft.Insights/dataCollectionRuleAssociations/*", serve_monitoring_extension},
    Route{"DELETE", "Microsoft.Insights/dataCollectionRuleAssociations/*", serve_monitoring_extension},
    Route{"GET", "Microsoft.Insights/diagnosticSettings", serve_monitoring_extension},
    Route{"GET", "Microsoft.Insights/diagnosticSettings/*", serve_monitoring_extension},
    Route{"PUT", "Microsoft.Insights/diagnosticSettings/*", serve_monitoring_extension},
    Route{"DELETE", "Microsoft.Insights/diagnosticSettings/*", serve_monitoring_extension},

    Route{"GET", "Microsoft.KubernetesConfiguration/extensions/operations/*", poll_status},
    Route{"GET", "Microsoft.KubernetesConfiguration/fluxConfigurations/operations/*", poll_status},

    Route{"GET", "Microsoft.Network/locations/usages", list_network_usages},
    Route{"GET", "Microsoft.Network/locations/operations/*", poll_status},
    Route{"GET", "Microsoft.Network/locations/operationResults/*", poll_result},
    Route{"GET", "Microsoft.Network/virtualNetworks/usages", list_subnet_usages},
    Route{"PUT", "Microsoft.Network/virtualNetworks/virtualNetworkPeerings/*", put_peering},

    Route{"GET", "{type}", list_of_type},
    Route{"GET", "{type}/*", get_resource},
    Route{"PUT", "{type}/*", put_resource},
    Route{"PATCH", "{type}/*", patch_resource},
    Route{"DELETE", "{type}/*", delete_resource},
};

// A resource of types.json lies directly in a group, or extends one that does. Only their lists are also found in the
// subscription.
bool is_of_listed_type(const ResourceId& id) {
  if (find_type(id.type) == nullptr || id.is(group_type)) return false;
  if (find_type(id.type)->has("extends")) return !parse_id(id.scope).root.empty();
  return parse_id(id.scope).is("resourceGroups") || (parse_id(id.scope).is("subscriptions") && id.name.empty());
}

}  // namespace

Answer<Reply> route(Subscription& subscription, const Call& call) {
  const ResourceId& id = call.id;
  if (call.parameter("api-version").empty()) {
    return refuse_at_gateway(400, "MissingApiVersionParameter", "Every request needs the query parameter api-version.");
  }
  const bool tenant_wide = id.is("subscriptions") || id.is("Microsoft.Authorization/roleDefinitions");
  if (id.subscription.empty() && !tenant_wide) {
    return refuse_at_gateway(404, "MissingSubscription", "The path names no subscription.");
  }
  const bool is_barred =
      id.provider() == "Microsoft.Compute" || (id.is(cluster_type) && !subscription.options.two_subscriptions);
  if (is_of_hub(id) && call.method == "PUT" && is_barred)
    return refuse_at_gateway(409, "MissingSubscriptionRegistration",
                             fmt::format("The hub's subscription has no {}.", id.provider()));
  if (!id.subscription.empty() && !is_of_hub(id) && !core::equals_ignoring_case(id.subscription, subscription_id)) {
    return refuse_at_gateway(404, "SubscriptionNotFound",
                             fmt::format("There is no subscription '{}'.", id.subscription));
  }

  const std::string ending = id.name.empty() ? "" : "/*";
  const std::string type = id.type + ending;
  const std::string kind = is_of_listed_type(id) ? "{type}" + ending : "";
  const auto* found = std::ranges::find_if(routes, [&](const Route& candidate) {
    return candidate.method == call.method &&
           (core::equals_ignoring_case(candidate.type, type) || candidate.type == kind);
  });
  if (found != routes.end()) return found->handler(subscription, call);
  if (is_of_another_type(call)) return serve_other_type(subscription, call);
  return refuse_at_gateway(call.method == "GET" ? 404 : 400, "InvalidResourceType",
                           fmt::format("The local cloud does not simulate {} on {}.", call.method, id.type));
}

}  // namespace azkctl::local::azure
