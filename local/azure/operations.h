// Long-running operations: how they start, how they are polled, and what happens when they end.
// https://learn.microsoft.com/azure/azure-resource-manager/management/async-operations
#pragma once

#include <string_view>
#include <vector>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// Starts the operation of a call whose resource is stored already. `phase` is a key of the type's `seconds`; the
// operation deletes the resource if it is "Deleting". A POST's is an action on the resource above it. It takes over
// the subscription's effects. Returns the headers that lead to it.
http::Headers start_operation(Subscription& subscription, const Call& call, std::string_view phase);

// The headers of the deletion that is under way on the call's resource. Empty if there is none.
http::Headers running_deletion(const Subscription& subscription, const Call& call);

// The records that operations.cc describes, and whether one of them deletes its target.
std::vector<core::Document> running_operations(const Store& store);
bool deletes(const Json& operation);

// Whether it is a virtual machine, a scale set or a child of either. Compute has its own rules for their operations.
bool is_of_machines(const ResourceId& id);

// For a change that has no operation: finishes its effects at once, except the tasks that a guest must do.
void conclude_effects(Subscription& subscription);

// Notes something in a running operation, unless that is known already: its "error", or an action's "output".
void note_in_operation(Store& store, std::string_view name, const std::string& key, Json value);

// Ends the operations whose time has come.
void advance_operations(Subscription& subscription);

// The targets of Azure-AsyncOperation and of Location.
Answer<Reply> poll_status(Subscription& subscription, const Call& call);
Answer<Reply> poll_result(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
