// The steps that turn a self-managed cluster's machines into Kubernetes:
//
//   machines -> kubeadm init -> certificates -> sign in -> renewal, further control planes -> upgrade -> add-ons
//                                                      \-> each pool's token -> renewal -> joins -> labels -> Ready
//
// In an upgrade, and to be replaced, pools wait for the add-ons.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blueprint/blueprint.h"
#include "blueprint/machine_group.h"
#include "kube/nodes.h"
#include "lifecycle/in_cluster.h"
#include "lifecycle/local_files.h"
#include "lifecycle/machine_api.h"

namespace azkctl::lifecycle {

// What those steps share. It does not change once the plan is made.
struct SelfManaged {
  SelfManaged(const Session& run, Target described, std::shared_ptr<MachineApi> way_in);
  SelfManaged(const SelfManaged&) = delete;
  SelfManaged& operator=(const SelfManaged&) = delete;
  ~SelfManaged() = default;

  // A hosted control plane has no machines.
  bool is_hosted() const { return site.cluster.plane == config::Plane::Hosted; }
  const blueprint::MachineGroup& control_plane() const { return groups.front(); }  // Unless it is hosted.
  std::span<const blueprint::MachineGroup> workers() const { return std::span(groups).subspan(is_hosted() ? 0 : 1); }

  // The id of one of those steps, as "init".
  ResourceId step_id(const std::string& name) const { return site.id.child("bootstrap", name); }
  engine::Step step(const std::string& name, std::string label, PlannedAction planned,
                    std::vector<ResourceId> after) const;

  const Session& session;
  Target target;
  blueprint::Site site;
  std::vector<blueprint::MachineGroup> groups;  // Without the bastion.
  std::shared_ptr<MachineApi> api;

  blueprint::Inputs inputs;
  std::vector<std::string> rolled;  // The pools that are to get fresh nodes.

  // As the plan saw them.
  bool is_upgraded = false;
  std::optional<PlannedAction> api_unreachable;
  std::vector<kube::Node> nodes;
};
using SharedCluster = std::shared_ptr<const SelfManaged>;

// For what the resources' own fields cannot refuse. `contents` is the group's listing.
void add_machine_refusals(Job& job, const blueprint::Site& site, const engine::State& contents, bool infra_only);

// Ends with the step `readiness_id`. Returns what holds while the cluster cannot be asked.
Result<std::optional<PlannedAction>> add_self_managed(Job& job, const Session& session, const Target& target,
                                                      const LocalFiles& files, const blueprint::Inputs& inputs,
                                                      const std::vector<std::string>& rolled);

// The steps of the resources that make up the group.
std::vector<engine::Step*> steps_of(Job& job, const blueprint::MachineGroup& group);

}  // namespace azkctl::lifecycle
