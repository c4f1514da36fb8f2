// The machines that a self-managed cluster has now.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blueprint/machine_group.h"
#include "engine/resource.h"
#include "kube/nodes.h"
#include "lifecycle/session.h"

namespace azkctl::lifecycle {

// A VM, or a Uniform scale set's instance.
struct Machine {
  ResourceId id;
  std::string host;  // In lower case, so it names the Node too. Azure's own name for it may be unrelated.
  std::string location;
  engine::Phase phase = engine::Phase::Succeeded;
  core::Time created;

  bool is_settled() const { return phase == engine::Phase::Succeeded || phase == engine::Phase::Failed; }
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

// From the tag that our sets, VMs and NICs have; empty for anything else.
std::string pool_of(const Json& body);

}  // namespace azkctl::lifecycle
