// What a cluster owns, as the marks on Azure's resources tell it, and the order in which it can go.
#pragma once

#include <string>
#include <vector>

#include "engine/step_graph.h"

namespace azkctl::resources {

// Whether azkctl makes resources of this type.
bool is_of_our_kinds(const ResourceId& id);

// Whether it is of such a type, or has a claim that says when it goes.
bool has_a_place_in_order(const engine::Resource& resource);

// Includes claimed resources that no longer exist, as their claims must still be released. What a later release
// wrote is an error.
Result<std::vector<engine::Resource>> owned_resources(const engine::State& state, const std::string& owner);

// Of the resource alone, by its type. `live` is null if only a claim on it is left.
engine::Effect effect_of_deleting(const engine::Resource& resource, const Json& live);

// The step that deletes the resource, with that effect.
engine::Step deletion(const engine::State& state, const engine::Resource& resource, std::string reason);

// Whether the body refers to the resource, or to anything within it.
bool mentions(const Json& body, const ResourceId& id);

// Makes each deletion of the phase Cleanup wait for those of what uses it or lies within it.
void order_deletions(engine::StepGraph& steps);

}  // namespace azkctl::resources
