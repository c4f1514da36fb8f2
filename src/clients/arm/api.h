// What differs between ARM's resource types: api-versions, ETags and how long operations take.
#pragma once

#include <string>
#include <string_view>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "clients/arm/client.h"
#include "engine/plan.h"

namespace azkctl::arm {

// The request path of a resource, or of an action on it such as "/listClusterUserCredential".
std::string path_of(const ResourceId& id, std::string_view action = {});

// The same at the resource's own api-version, if it has one.
std::string path_of(const engine::Resource& resource);

// The api-version that azkctl has for a type; empty if it has none.
std::string_view version_of(std::string_view type);

// The request path that lists the resources of a type within a scope or a parent. `filter` is OData, not escaped.
std::string list_path(const ResourceId& scope, std::string_view type, std::string_view filter = {});

// The request path that lists everything in a resource group.
std::string contents_path(const ResourceId& group);

// The request paths of one region's Resource SKUs, and of the Kubernetes versions that AKS offers there.
std::string skus_path(const ResourceId& subscription, std::string_view region);
std::string versions_path(const ResourceId& subscription, std::string_view region);

bool is_aks_cluster_or_pool(const ResourceId& id);

// Whether Azure honours If-Match and If-None-Match on this resource.
bool has_etags(const ResourceId& id);

// A write whose body was made from `live`, which fails as `changed_meanwhile` if the resource is no longer so.
Call guarded(Call call, const ResourceId& id, const core::Document& live);

// The body without what Azure returns but does not take back.
Json writable(const ResourceId& id, Json body);

// The median in Azure's recorded traffic; zero if it is at once or unknown.
core::Duration usual_duration(const ResourceId& id, engine::Action action);

}  // namespace azkctl::arm
