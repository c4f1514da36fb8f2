// What Azure records of a tenant. It has no control-plane machines, so its creation settings are tags on its identity.
#pragma once

#include <vector>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

ResourceId management_id(const Site& tenant);

std::vector<engine::Field> tenant_tags(const Site& site);

// Fills in omitted fields from the identity's tags, and a new tenant's VNet from its live management cluster.
void keep_tenant_settings(config::Cluster& cluster, const Site& site, const engine::State& state);

// The tenant with its control plane where the identity says that it is, whatever the file now says.
config::Cluster as_recorded(const Site& site, const Json& identity);

// Works out the ranges that the tenant's workers are isolated from. `shared` are the ranges of its VNet and of its
// management cluster's. `existing` are those of its subnets that the file does not make.
void close_ranges(config::Cluster& tenant, const std::vector<core::Cidr>& shared,
                  std::vector<core::Cidr> existing = {});

// Makes this VNet the tenant's, as an existing one.
void use_vnet(config::Cluster& tenant, const ResourceId& vnet);

}  // namespace azkctl::blueprint
