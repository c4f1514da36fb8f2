// Which kinds of resource hold no data. What is not listed here counts as data.
#pragma once

#include <string_view>
#include <vector>

#include "base/core/resource_id.h"

namespace azkctl::resources {

// Whether the resource has only settings, which the file can bring back.
bool holds_no_data(const ResourceId& id);

// The same for a type of Terraform's, as azurerm_route_table.
bool terraform_type_holds_no_data(std::string_view type);

// The child collections that others may add to, and that Azure deletes with the resource. Each is a path below its id.
std::vector<std::string_view> collections_within(const ResourceId& id);

}  // namespace azkctl::resources
