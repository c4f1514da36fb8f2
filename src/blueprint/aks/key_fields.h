// The fields that follow from the declarations of a cluster's or a pool's keys.
#pragma once

#include <string>
#include <vector>

#include "blueprint/site.h"
#include "config/cluster.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// `live` is the cluster as Azure has it, or null. A setting that azkctl has never written is not declared, so it stays
// as Azure, a policy or a person has set it. Nor is one that only `arm:` sets, since the patch brings its own field.
std::vector<engine::Field> key_fields(const Site& site, const Json& live);
std::vector<engine::Field> key_fields(const Site& site, const Json& live, const config::NodePool& pool,
                                      const std::string& path);

// The path in the file of a key below `controlPlane.aks`.
inline std::string aks_path(std::string_view key) { return "spec.controlPlane.aks." + std::string(key); }

// The field that comes from this path in the file; null if there is none.
engine::Field* field_from(std::vector<engine::Field>& fields, std::string_view origin);

// Each tool spells an add-on's keys its own way, as omsagent and omsAgent, and AKS keeps what it was given.
std::string as_spelled_in(const Json& live, std::string_view pointer);

}  // namespace azkctl::blueprint
