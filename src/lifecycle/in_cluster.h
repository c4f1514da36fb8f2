// What the steps inside a cluster share, be they manifests or add-ons.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/manifest.h"
#include "lifecycle/job.h"

namespace azkctl::lifecycle {

std::string owner_label_value(const blueprint::Site& site);

// What a look into the cluster says must be done.
struct PlannedAction {
  engine::Action action = engine::Action::Keep;
  std::string reason;
  std::vector<engine::FieldChange> fields;
  engine::Effects losses;
};

// What holds for every step while the cluster cannot be asked; nothing if it can.
Result<std::optional<PlannedAction>> action_if_api_unreachable(Job& job, const Session& session,
                                                               const blueprint::Site& site);

// These steps follow the wait for nodes, and run one at a time in the order in which they were added.
engine::Step in_cluster_step(const blueprint::Site& site, const std::string& kind, const std::string& space,
                             const std::string& name, PlannedAction planned);
engine::Step object_step(const blueprint::Site& site, const kube::ObjectName& name, PlannedAction planned);

// Those so far that make or keep something.
std::vector<ResourceId> in_cluster_steps(const Job& job, const blueprint::Site& site);

}  // namespace azkctl::lifecycle
