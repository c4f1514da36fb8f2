// The cluster's `networkProfile`, both ways between the file's words and Azure's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// The pointer to a field of the profile in the cluster's body.
std::string profile_pointer(std::string_view key);

std::vector<engine::Field> network_profile(const Site& site);

// Of a live cluster; nothing for a value that the file has no word for.
std::optional<config::Plugin> plugin_of(const Json& managed_cluster);
std::optional<config::OutboundType> outbound_type_of(const Json& managed_cluster);

}  // namespace azkctl::blueprint
