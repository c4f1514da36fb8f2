// From a request's body to the resource that is stored: the part that types.json drives.
#pragma once

#include <string_view>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// Fills `draft.body`, runs the type's own `shape`, and refuses what the table forbids.
Answer<> complete(Subscription& subscription, const Type& type, const Draft& draft);

// Sets the value unless there is one. Empty text is none: Terraform and az send that for what they leave to Azure.
void put_default(Json& body, std::string_view pointer, Json value);

// A stored resource's value at one of its type's `writeOnly` pointers.
const Json& written_at(const Json& resource, std::string_view pointer);

Answer<> check_tags(const Json& tags);

// Refuses a resource that names zones in a region that has none.
Answer<> check_region_has_zones(const Json& resource);

}  // namespace azkctl::local::azure
