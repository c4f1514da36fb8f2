// A scale set's machines: making them from its model, bringing them up to it, listing and removing them.
#pragma once

#include <string>
#include <vector>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// Those that count in its capacity, in the order of their ids.
std::vector<core::Document> members_of(const Store& store, const Json& set);

Answer<> scale_to_capacity(Subscription& subscription, const std::string& set_id);

// Gives them the model's size and extensions, and Uniform ones its network too. Nothing is reimaged.
Answer<> apply_model(Subscription& subscription, const std::string& set_id,
                     const std::vector<core::Document>& machines);

Answer<Reply> list_machines(Subscription& subscription, const Call& call);
Answer<Reply> list_instances(Subscription& subscription, const Call& call);
Answer<Reply> list_instance_interfaces(Subscription& subscription, const Call& call);

// The actions delete and manualupgrade.
Answer<Reply> delete_instances(Subscription& subscription, const Call& call);
Answer<Reply> upgrade_instances(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
