// Stopping and starting clusters, and planning for one that is stopped.
#pragma once

#include <span>

#include "job/job.h"

namespace azkctl::ops {

Result<Job> plan_stop(const Session& session, std::span<const Target> targets, const RemovalOptions& options);

// With `awaits_nodes`, the job ends when they are Ready.
Result<Job> plan_start(const Session& session, std::span<const Target> targets, bool awaits_nodes);

// A stopped cluster has no nodes, so its pools' counts say nothing.
void overlook_stopped_counts(engine::Graph& graph, const engine::State& state);

// AKS takes no change to a stopped cluster or its parts: learn.microsoft.com/azure/aks/start-stop-cluster.
void refuse_changes_while_stopped(Job& job);

}  // namespace azkctl::ops
