// Writing, deleting and showing resources of any type. Nothing here takes time; operations.h adds that.
#pragma once

#include <string_view>
#include <vector>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// Stores the resource and the children that it lists, still unfinished, and returns it as stored.
Answer<core::Document> write(Subscription& subscription, const ResourceId& id, const Json& request);

// Refuses unless all that the body's properties refer to outside the resource is ready, and in its region.
Answer<> check_references(const Store& store, const ResourceId& id, const Json& body);

// Runs the `check` and `follow` of the resource's root.
Answer<> check_root(const Subscription& subscription, const ResourceId& id);
void follow_root(Subscription& subscription, const ResourceId& id);

// Gives the resource a new ETag, if its type has one.
void touch(Store& store, const ResourceId& id);

// Gives the resource and its children this provisioning state, and new ETags.
void set_state(Subscription& subscription, const ResourceId& id, std::string_view state);

// Writes and finishes a resource, as Azure's own services do for themselves.
Answer<core::Document> write_at_once(Subscription& subscription, std::string_view id, const Json& request);

// The members of one of a stored resource's collections, as "extensions".
std::vector<core::Document> children_of(const Store& store, const Json& resource, std::string_view collection);

// Whether the resource lies in the node group of an AKS cluster.
bool is_in_node_group(const Store& store, const ResourceId& id);

Answer<> check_unused(const Subscription& subscription, const Json& resource);

// With its children, its role assignments and whatever it manages.
void discard(Subscription& subscription, const ResourceId& id);

// As a GET shows a stored resource.
Json view(const Subscription& subscription, Json resource);

// The resource, or the 404 that names the outermost part of its id that is missing.
Answer<core::Document> require(const Subscription& subscription, const ResourceId& id);

}  // namespace azkctl::local::azure
