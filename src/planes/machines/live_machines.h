// The machines that a self-managed cluster has now.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blueprint/machines/machine_group.h"
#include "job/job.h"

namespace azkctl::planes {

// A VM, or a Uniform scale set's instance.
struct Machine {
  ResourceId id;
  std::string host;  // In lower case, so it names the Node too. Azure's own name for it may be unrelated.
  std::string location;
  engine::Status status = engine::Status::Succeeded;
  core::Time created;

  bool is_settled() const { return status == engine::Status::Succeeded || status == engine::Status::Failed; }
};

// The members of a scale set or availability set, by host name. `state` is a survey's.
std::vector<Machine> machines_in(const engine::State& state, const ResourceId& set);

// Without those that are on their way out: being deleted, or beyond the count of a group without a model.
std::vector<Machine> machines_in(const engine::State& state, const blueprint::MachineGroup& group);

// How many are too many. Where machines have lasting names, any other is, even while one of those is missing.
int surplus_in(const engine::State& state, const blueprint::MachineGroup& group);

// What `machines_in` needs, read anew.
Result<engine::State> read_machines(const Session& session, const ResourceId& set);

// Null if it has none. A Node that an earlier machine of the same name left behind does not count.
const kube::Node* node_of(const Machine& machine, const std::vector<kube::Node>& nodes);

// A group of machines, as its resources tell it.
struct LiveGroup {
  std::string pool;
  ResourceId id;  // Its set's, or the bastion's VM.
  std::string vm_size;
  bool spot = false;
  int count = 0;
  std::optional<config::Autoscale> autoscale;
};

// Also those that the file no longer lists.
std::vector<LiveGroup> live_groups(const engine::State& state, const blueprint::Site& site);

// The nodes of a VM, or of a whole set.
NodePick nodes_on(const engine::State& state, const ResourceId& vm_or_set);

}  // namespace azkctl::planes
