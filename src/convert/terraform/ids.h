// The Azure ids of a configuration's resources. Terraform learns them from Azure, but most follow from the arguments.
// Such an id is an outline, in the sense of `hcl::outline_of`: a part that cannot be known is a blank.
#pragma once

#include <string>
#include <string_view>

#include "base/core/resource_id.h"
#include "convert/terraform/configuration.h"

namespace azkctl::convert {

// The blank for the subscription of a provider that names none.
inline constexpr std::string_view logins_subscription = "${the login's subscription}";

// As Microsoft.Network/routeTables, whether azurerm or azapi makes it. Empty for a type that no cluster refers to.
std::string arm_type_of(const Instance& instance);
bool is_of_type(const Instance& instance, std::string_view arm_type);

// Empty where the type is. Of an `azapi_update_resource`, the id of what it changes.
ResourceId id_from_arguments(const Instance& instance);

// What follows that kind in the id, as a subnet's name follows "subnets". Empty if it has no such part.
std::string name_within(const ResourceId& id, std::string_view kind);

// Whether they are sure to be the same. Letter case does not count, as in Azure's names and ids. An id that is written
// out is that of a resource whose provider names no subscription, if the rest agrees.
bool is_same(const hcl::Value& a, const hcl::Value& b);
bool is_same(const ResourceId& a, const ResourceId& b);

// Values that are the same have one key. Empty for a value that is the same as no other.
std::string key_of(const hcl::Value& value);

// The attribute as other resources see it. `path` is dotted, and a number in it an index.
hcl::Value attribute_of(const Instance& instance, std::string_view path);

}  // namespace azkctl::convert
