// Azure is the state: a resource's owner is written on the resource itself, or in a claim on another resource.
// docs/internals/state.md gives the format, which every later release must be able to read.
#pragma once

#include <string>

#include "engine/record.h"

namespace azkctl::engine {

struct Owner {
  std::string identity;       // Empty: no cluster of azkctl's.
  bool later_format = false;  // Marked by a later release, so we cannot tell what it recorded.
};

// Tags that Azure copied from another resource, as AKS does into its node group, name no owner.
Owner owner_of(const Json& body, Mark mark, const ResourceId& id);

// The same for any kind of mark: a claim is looked up on its holder in `state`.
Owner owner_of(const Resource& resource, const Json& live, const State& state);

// Whether a cluster's tags have been written over its own. They will be again, so they are left as they are.
bool has_copied_tags(const Resource& resource, const Json& live);

// Sets the resource's tags, its owner and its record in a new or live body, and removes the tags that we set before
// and no longer declare. Other people's tags stay, and so do earlier claims, which `replace_claim` ends.
void mark_as_owned(Json& body, const Resource& resource);

// A key in a body whose marks are no longer among its tags in Azure, and were read from their copy.
inline constexpr auto recovered_key = "azkctlRecoveredMarks";

}  // namespace azkctl::engine
