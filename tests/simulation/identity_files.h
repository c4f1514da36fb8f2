// Files that use every key for identities, and what they expect a platform team to have made.
#pragma once

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "local/azure/identity/directory.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {

inline const std::string platform_registry =
    "/resourceGroups/platform/providers/Microsoft.ContainerRegistry/registries/corp";
inline const std::string platform_identity =
    "/resourceGroups/platform/providers/Microsoft.ManagedIdentity/userAssignedIdentities/shared";

inline void lay_platform(World& world) {
  world.put("/resourceGroups/platform", "{location: eastus2}");
  world.put(platform_registry, "{location: eastus2, sku: {name: Basic}}");
  world.put(platform_identity, "{location: eastus2}");
}

inline std::string file_with_identities() {
  return shop(fmt::format(R"(identity: {{cluster: Create, kubelet: Create}}, registries: [{0}],
      controlPlane: {{aks: {{entra: {{adminGroups: [{2}], azureRbac: true, disableLocalAccounts: true}}}}}},
      roleAssignments: [{{principal: {2}, role: Azure Kubernetes Service RBAC Reader, scope: Cluster}}],
      workloadIdentities: [{{name: web, namespace: shop, roles: [{{role: Reader, scope: ResourceGroup}}]}},
                           {{name: mail, identity: {1}}}, {{name: jobs, identity: {1}}}])",
                          whole_id(platform_registry), whole_id(platform_identity), local::azure::admin_group_id));
}

// An edit of `file_with_identities` that a running cluster can take.
inline std::string file_with_other_identities() {
  return shop(fmt::format(R"(identity: {{cluster: {0}, kubelet: Create}},
      controlPlane: {{aks: {{entra: {{adminGroups: [{1}]}}}}}},
      workloadIdentities: [{{name: post, serviceAccount: mail, identity: {0}}}, {{name: api}}])",
                          whole_id(platform_identity), local::azure::admin_group_id));
}

}  // namespace azkctl::simulation
