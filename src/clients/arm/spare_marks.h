// Azure's cloud controller writes a scale set, and its disk driver a machine, by a PUT without tags. Nothing confirms
// that Azure then keeps them. It must keep the rest, so each such resource has a copy of our marks in its user data,
// which is written in the same request as they are.
#pragma once

#include <string>

#include "base/core/json.h"
#include "base/core/resource_id.h"

namespace azkctl::arm {

bool may_have_spare_marks(const ResourceId& id);

// Azure shows user data only when it is asked to, and never in a list.
std::string path_with_spare_marks(const ResourceId& id);

// It has no mark at all, and is not a machine that a scale set has made.
bool may_have_lost_marks(const Json& body);

// Adds the marks that `expanded` has a copy of, if they are sealed for this resource, and `engine::recovered_key`.
Json with_marks_of(const Json& expanded, Json body);

// Makes a write of the tags one of the copy too, and puts lost marks back. Other people's user data is left alone.
void add_spare_marks(Json& body, const ResourceId& id, const Json& live);

}  // namespace azkctl::arm
