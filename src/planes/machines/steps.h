// The steps that turn a cluster's machines into nodes that work, with the parts of their tasks that others call too.
#pragma once

#include <vector>

#include "incluster/local_files.h"
#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// The cloud controller, Calico, the disk driver and the autoscaler. Returns the ids of the steps.
Result<StepIds> add_built_in_addons(Job& job, const SharedCluster& cluster, const incluster::LocalFiles& files,
                                    const StepId& after);

// Between two minor upgrades, upgrades the add-ons that must not fall behind the control plane.
Result<> upgrade_addons_to_minor(const Work& work, const SelfManaged& cluster, std::span<const helm::Release> releases);

// Joins one of the cluster's pools, with its renewal and scale-in. Returns the id of the last step.
Result<StepId> add_pool_join(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             StepIds after);

// The tasks of those steps.
Result<> update_model(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group);
Result<> join_workers(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                      bool model_is_new);

// The id of the token in a scale set's model; empty if it has none.
std::string token_in_model(const Json& scale_set);

// If the group needs that, the set's own step becomes the replacement, after `after`, and its other steps do nothing.
Result<> add_set_replacement(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             const StepIds& after);

// If the file lowers the capacity of its set.
void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group);

// The step that gives the group new machines, if it needs one. It takes over what the group's own steps cannot do.
StepIds add_renewal(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group, StepIds after);

// The step that keeps the labels and taints of the nodes true to the file.
Result<> add_node_marks(Job& job, const SharedCluster& cluster, const StepIds& after);

// The step that gives the machines their guard against pods, and the nodes that lack it.
void add_guarding(Job& job, const SharedCluster& cluster, const StepIds& after);
std::vector<kube::Node> unguarded(const config::Cluster& cluster, std::vector<kube::Node> nodes);

// The merge patch that gives a Node the pool's labels and taints; null if it has them. `recorded` lists the keys of
// `labels` and `taints` that were ours before.
Json marks_patch(const Json& node, const config::NodePool& pool, const Json& recorded);

// Only adds, so that pods that need a label can move there before that step has run.
Result<> mark_new_nodes(const kube::Client& client, const config::NodePool& pool);

// Until those that `choose` takes from `read_machines` work: all, or else an autoscaled pool's minimum. A pool's
// nodes then get its labels and taints.
Result<> await_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                     bool awaits_all, const std::function<std::vector<Machine>(const engine::State&)>& choose);

// The step `readiness_id`, for every group.
void add_machine_readiness(Job& job, const SharedCluster& cluster);

// Until the first group's nodes are Ready, which shows that the cloud's node manager and Calico work.
Result<> await_first_nodes(const Work& work, const SelfManaged& cluster);

}  // namespace azkctl::planes
