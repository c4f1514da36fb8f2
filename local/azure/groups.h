// Resource Manager's own resources: the subscription, resource groups, and the list of everything in them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "local/azure/call.h"
#include "local/azure/subscription.h"

namespace azkctl::local::azure {

Answer<Reply> get_subscription(Subscription& subscription, const Call& call);  // One, or the list of one.
Answer<Reply> list_groups(Subscription& subscription, const Call& call);
Answer<Reply> list_resources(Subscription& subscription, const Call& call);
Answer<Reply> head_group(Subscription& subscription, const Call& call);
Answer<Reply> put_group(Subscription& subscription, const Call& call);  // And PATCH.
Answer<Reply> delete_group(Subscription& subscription, const Call& call);

// A resource group as it is stored, without tags.
Json group_record(const std::string& id, std::string_view location);

bool is_group_name(std::string_view name, std::size_t longest);

// Refuses unless the resource's group exists and is not being deleted.
Answer<> check_group_open(const Subscription& subscription, const ResourceId& id);

// Deletes what it can. The group stays if a resource elsewhere still uses something in it.
Answer<> discard_group(Subscription& subscription, const ResourceId& id);

// In lists, Compute spells the group of an id in upper case.
Json as_listed(Json resource);

}  // namespace azkctl::local::azure
