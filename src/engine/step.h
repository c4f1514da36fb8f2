// One thing that a run does, or finds done.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/core/clock.h"
#include "engine/diff.h"
#include "engine/effect.h"

namespace azkctl {
struct Work;  // What a task may use. The engine only keeps tasks, and its Driver runs them.
using Task = std::function<Result<>(const Work&)>;
}  // namespace azkctl

namespace azkctl::engine {

enum class Action {
  Keep,     // As it should be. It runs nothing, and only passes on its dependencies.
  Confirm,  // Changes nothing in the cloud, but runs, as the wait for nodes does.
  Create,
  Update,
  Roll,     // An update after which the nodes are renewed, a few at a time.
  Replace,  // Another takes its place.
  Delete,
  Refuse,
  Unknown,  // The plan cannot see whether it changes anything. It runs, and finds out.
};

std::string_view format_as(Action action);

// Phases order one cluster's steps. All wait for its lease, and no other wait holds than those named here.
enum class Phase {
  Lease,
  Resources,  // Azure's.
  Setup,      // What turns them into Kubernetes. Each such step names the resources that it waits for.
  Ready,      // The wait for nodes, after Setup.
  Workloads,  // After Ready.
  Cleanup,    // Deletions of what the cluster owns outside its Kubernetes, after Resources.
  Aside,      // What no phase waits for.
};

// How one step names another. A resource's id names its step, but a step's id is never taken for a resource's.
class StepId {
 public:
  StepId(ResourceId resource) : path_(std::move(resource)) {}
  StepId(const ResourceId& within, std::string_view kind, std::string_view name) : path_(within.child(kind, name)) {}

  const ResourceId& path() const { return path_; }
  auto operator<=>(const StepId&) const = default;

 private:
  ResourceId path_;
};

using StepIds = std::vector<StepId>;

struct Step {
  Action action = Action::Keep;
  Resource resource;  // As declared. A step that is no resource has only its id, its label and its owner here.
  ResourceId id;      // What plans show: the real id, where that is known by now.
  std::string reason;
  std::vector<FieldChange> fields;
  core::Duration usual{};     // How long it tends to take; zero if unknown.
  int nodes = 0;              // How many it drains.
  Effects effects;            // It can delete nothing else.
  bool only_resends = false;  // Nothing is known to differ, but it has secrets that cannot be compared.
  Phase phase = Phase::Resources;
  Task task;  // Empty: the resource is written or deleted.

  StepId key() const { return resource.id; }
  bool is_change() const { return action != Action::Keep && action != Action::Confirm; }
  bool is_known_change() const { return is_change() && action != Action::Unknown; }
  const FieldChange* change_at(std::string_view pointer) const;  // Null if that field stays.
  bool changes_within(std::string_view pointer) const;
};

void refuse(Step& step, std::string reason);

}  // namespace azkctl::engine
