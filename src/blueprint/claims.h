// Ownership of resources that take no tag, or that no list would find again. Their ids are recorded, as "claims", in
// the tags of one managed identity that has no role.
#pragma once

#include <string>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// When a claimed resource is made. It is deleted in the opposite order.
enum class Stage { BeforeNetwork = 1, BeforeCluster, AfterCluster };

// A claim's rank is its stage, and then how many others of that stage must be made before it.
inline constexpr int ranks_per_stage = 100;
constexpr int rank_of(Stage stage, int depth = 0) { return static_cast<int>(stage) * ranks_per_stage + depth; }

ResourceId claim_holder_id(const Site& site);

// A resource without tags, made after what holds it.
engine::Resource claimed(const Site& site, const ResourceId& id, const std::string& noun);

// Adds the identity that claims them, if the graph has any. The graph starts with the group.
Result<> add_claim_holder(engine::Graph& graph, const Site& site);

bool only_holds_claims(const ResourceId& id);

}  // namespace azkctl::blueprint
