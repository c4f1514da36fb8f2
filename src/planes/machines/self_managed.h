// What the steps share that turn a cluster's machines into Kubernetes.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blueprint/blueprint.h"
#include "blueprint/machines/machine_group.h"
#include "job/job.h"
#include "planes/machines/access/api.h"

namespace azkctl::planes {

// It does not change once the plan is made.
struct SelfManaged {
  SelfManaged(const Session& run, Target described, std::shared_ptr<MachineApi> access);
  SelfManaged(const SelfManaged&) = delete;
  SelfManaged& operator=(const SelfManaged&) = delete;
  ~SelfManaged() = default;

  // A hosted control plane has no machines.
  bool is_hosted() const { return site.cluster.plane == config::Plane::Hosted; }
  const blueprint::MachineGroup& control_plane() const { return groups.front(); }  // Unless it is hosted.
  std::span<const blueprint::MachineGroup> workers() const { return std::span(groups).subspan(is_hosted() ? 0 : 1); }

  // The resource whose tags tell of the control plane.
  const ResourceId& record() const { return is_hosted() ? site.identity : control_plane().set; }

  // The id of one of those steps, as "init".
  StepId step_id(const std::string& name) const { return {site.id, "bootstrap", name}; }
  engine::Step step(const std::string& name, std::string label,
                    PlannedAction planned = {engine::Action::Confirm}) const {
    return task_step(site, step_id(name), Phase::Setup, std::move(label), std::move(planned));
  }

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

// Those of the set and the VMs that make up the group.
StepIds steps_of(const blueprint::MachineGroup& group);

// On `record`, by their pointers. Null takes one off.
Result<> tag_control_plane(const Work& work, const SelfManaged& cluster, const std::map<std::string, Json>& tags);

// Those that give the cluster its roles.
StepIds role_steps(const Job& job, const blueprint::Site& site);

// Once this step is done, Kubernetes answers.
StepId sign_in_id(const blueprint::Site& site);

// That step's task. `is_new`: the API has only just been made, and is given longer.
Result<> reach_api(const Work& work, const SelfManaged& cluster, bool is_new);

// Once this one is done, the control plane's membership no longer changes.
StepId control_plane_id(const SelfManaged& cluster);

// The versions that the control plane is yet to be given. One that an earlier run began comes first.
std::vector<core::Version> upgrade_stages(const Json& set, const core::Version& wanted);

// Against a downgrade, and a pool that would be too far from the control plane; empty if there is none.
std::string version_refusal(const engine::State& state, const blueprint::Site& site);

// Whether the control plane runs another version than the file's.
bool needs_upgrade(const engine::State& state, const blueprint::Site& site);

}  // namespace azkctl::planes
