#include "resources/identity_users.h"

#include <set>

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "clients/arm/api.h"
#include "engine/resource.h"

namespace azkctl::resources {
namespace {

std::set<std::string> principals_of(const Json& cluster) {
  std::set<std::string> principals{
      core::lower(core::text_at(cluster, "/properties/identityProfile/kubeletidentity/objectId"))};
  for (const Json& identity : core::at(cluster, "/identity/userAssignedIdentities"))
    principals.insert(core::lower(core::text_at(identity, "/principalId")));
  principals.erase("");
  return principals;
}

}  // namespace

Result<std::vector<ResourceId>> IdentityUsers::of(const std::string& principal, const Session& session,
                                                  const ResourceId& subscription) {
  if (const std::scoped_lock lock(mutex_); by_subscription_.contains(subscription))
    return by_subscription_[subscription][core::lower(principal)];
  ByPrincipal users;
  for (const core::Document& cluster : TRY(session.arm.list(arm::list_path(subscription, types::managed_cluster)))) {
    if (engine::status_of(*cluster) == engine::Status::Deleting) continue;
    for (const std::string& each : principals_of(*cluster)) users[each].emplace_back(core::text_at(*cluster, "/id"));
  }
  const std::scoped_lock lock(mutex_);
  return (by_subscription_[subscription] = std::move(users))[core::lower(principal)];
}

}  // namespace azkctl::resources
