// Keeping the labels and taints of a self-managed cluster's nodes true to the file.
//
// A kubelet sets them only when it first registers, and may not set every label. Others add their own, so the ConfigMap
// kube-system/azkctl-nodes records which keys are ours, and only those are ever removed.
#pragma once

#include <vector>

#include "planes/machines/self_managed.h"

namespace azkctl::planes {

Result<> add_node_marks(Job& job, const SharedCluster& cluster, const StepIds& after);

// The merge patch that gives a Node the pool's labels and taints; null if it has them. `recorded` lists the keys of
// `labels` and `taints` that were ours before.
Json marks_patch(const Json& node, const config::NodePool& pool, const Json& recorded);

// Only adds, so that pods that need a label can move there before that step has run.
Result<> mark_new_nodes(const kube::Client& client, const config::NodePool& pool);

}  // namespace azkctl::planes
