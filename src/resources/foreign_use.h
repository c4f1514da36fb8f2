// Other people's use of a cluster's network, as Azure shows it: a network resource lists what is attached to it.
#pragma once

#include <string>
#include <vector>

#include "job/job.h"

namespace azkctl::resources {

// What else depends on a subnet, route table, security group, NAT gateway or address of ours, in words; empty if
// nothing does. Azure would refuse to delete it, but not its routes or rules.
std::string foreign_user_of(const engine::State& state, const ResourceId& id,
                            const std::vector<engine::Resource>& ours);

// What others have put into a VNet of ours, and would lose with it.
std::vector<std::string> foreign_parts_of_vnet(const engine::State& state, const ResourceId& vnet,
                                               const std::vector<engine::Resource>& ours);

// A NAT gateway takes all of a subnet's traffic, so attaching or detaching one is an outage for others in that subnet.
// The step looks again when it runs.
Result<> add_gateway_outages(Job& job, const blueprint::Site& site);

// A route or rule that goes along with its table or security group stays if someone has begun to use that since the
// plan.
void guard_routes_and_rules(Job& job, const std::vector<engine::Resource>& ours);

}  // namespace azkctl::resources
