// Taking over an AKS cluster that someone else made. Only the cluster and its pools become ours.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/job.h"

namespace azkctl::ops {

// Makes the graph use an adopted cluster's network as it is, whatever the file says of it. Returns notes on where
// the two differ. With `adopting`, a cluster that has no owner counts as adopted.
Result<std::vector<std::string>> leave_network_unowned(engine::Graph& graph, const blueprint::Site& site,
                                                       const engine::State& state, bool adopting);

// The job that marks the graph's clusters and pools that have no owner, and does nothing else. None if there are none.
std::optional<Job> plan_adoption(const engine::Graph& graph, const engine::State& state);

// Adds a hint about `--adopt` to the refusal of each resource that could be adopted.
void suggest_adoption(Job& job);

// All that `import` needs of such a cluster, with its maintenance windows and diagnostic settings, whoever made them.
Result<engine::State> read_for_import(const Session& session, const Target& target);

}  // namespace azkctl::ops
