// What a task does to a group of machines: adding some, taking some away, and running a script on one.
#pragma once

#include <functional>
#include <string>

#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// The group's resources, as if the file gave it this count.
Result<engine::Graph> graph_at(const SelfManaged& cluster, blueprint::MachineGroup group, int count);

// Makes machines until it has so many, and joins them. Those that exist are not written.
Result<> grow(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count);

// Makes the group's set if that is gone, and one machine more than it has, which it does not join.
Result<> add_one_machine(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group);

// All of the set's, once none is being deleted.
Result<std::vector<Machine>> settled_machines(const Work& work, const ResourceId& set);

// Until each has a Node that works, with the pool's labels and taints.
Result<> await_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                        const std::function<bool(const Machine&)>& is_awaited);

// First those that an earlier run began to drain, then those that do no work, then the newest.
void sort_for_removal(std::vector<Machine>& machines, const std::vector<kube::Node>& nodes);

// With their Nodes and NICs. Control planes go one at a time, and leave etcd first.
Result<> remove_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines);

// Deletes them at once, without draining them or removing them from etcd.
Result<> delete_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines);

// Removes those beyond the count, once the others work.
Result<> shrink_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count);

// Those that `shrink_group` would remove, as the plan sees them. It refers to `group`.
NodePick surplus_of(const Job& job, const blueprint::MachineGroup& group, int count);

// Deletes the pool's set, and whatever is in it, in the same way.
Result<> remove_set(const Work& work, ClusterApi& api, const blueprint::Site& site, const std::string& pool,
                    const ResourceId& set);

bool has_joined(const Machine& machine, const std::vector<kube::Node>& nodes);

// `group` is the control plane's, perhaps with a higher count.
Result<> join_control_planes(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group);

// Takes out of etcd the member of this host, if one is named, and those of machines that are lost.
Result<> trim_etcd(const Work& work, const SelfManaged& cluster, const std::string& leaving);

// Returns what the script printed. If it fails, the error holds the end of the machine's bootstrap log.
Result<std::string> run_script(const Session& session, const Machine& machine, const bootstrap::Script& script);

// Whether its agent is ready. Otherwise Azure would wait an hour and a half before it gave up on a script.
Result<bool> takes_scripts(const Session& session, const Machine& machine);

// A null value takes the label off.
Result<> label_node(const Work& work, const SelfManaged& cluster, const Machine& machine, const char* label,
                    const Json& value);

// After a script has failed: whether Azure or the autoscaler has taken its machine away meanwhile.
Result<bool> is_gone(const Work& work, const Machine& machine);

// Side by side. One that fails does not stop the others.
Result<> on_each_machine(const Work& work, std::span<const Machine> machines,
                         const std::function<Result<>(const Machine&)>& act);

}  // namespace azkctl::planes
