// What a plan can tell beforehand of the nodes that it empties: the local volumes on them, which are data, and the
// scratch space, which is named.
#pragma once

#include <string>
#include <vector>

#include "job/job.h"

namespace azkctl::pools {

std::vector<std::string> node_names(const std::vector<kube::Node>& nodes);

NodePick all_nodes();
NodePick nodes_of(std::vector<std::string> pools);
NodePick nodes_named(std::vector<std::string> names);

// Lets the step drain nodes, and delete what has its own id. Call it once for a step.
void declare_departure(Job& job, engine::Step& step, Departure departure);

enum class NodeCheck {
  Needed,        // A step that cannot see the nodes leaves them alone.
  NeededInPlan,  // A plan that cannot see the nodes is refused. They are not drained by azkctl's rules.
  IfApiAnswers,  // The user has said to go on without Kubernetes, or to destroy the cluster.
};

// Adds the losses to the cluster's steps. It asks Kubernetes only if nodes are to be emptied.
Result<> add_node_losses(Job& job, const Session& session, const blueprint::Site& site,
                         const std::shared_ptr<ClusterApi>& api, NodeCheck check);

// Checks again, just before these nodes go, that they hold no data that the plan did not name.
Result<> admit_departure(const Work& work, ClusterApi& api, const std::vector<std::string>& names);

// For nodes that cannot be checked for data, because of `cause`. Only --delete-data lets them go.
Result<> admit_unseen_departure(const Work& work, const Error& cause);

}  // namespace azkctl::pools
