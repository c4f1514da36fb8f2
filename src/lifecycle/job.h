// A plan with what it takes to run it.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "arm/driver.h"
#include "engine/executor.h"
#include "lifecycle/cluster_api.h"
#include "lifecycle/session.h"
#include "lifecycle/turns.h"

namespace azkctl::lifecycle {

enum class Drain { Evict, Force, Skip };

struct Draining {
  Drain manner = Drain::Evict;
  core::Duration patience = std::chrono::minutes(10);
};

// A pool whose nodes all make way for new ones.
struct Disruption {
  std::string pool;
  int nodes = 0;   // Now,
  int wanted = 0;  // and in the end.
  int surge = 0;   // Without a stand-in, so many new ones come before an old one goes.
  bool by_stand_in = false;
};

// What a task may use while its step runs.
struct Work {
  const Session& session;
  const engine::Step& step;
  arm::Driver& driver;
  engine::Events& events;
  Turns& turns;
  Draining draining;

  void tell(const std::string& progress) const { events.progressed(step, progress); }
  Result<> take_turn(ClusterApi& api, const std::optional<std::string>& planned_at = {}) const {
    return turns.take(api, planned_at, std::bind_front(&Work::tell, this));
  }

  // Runs these steps side by side with the ARM driver, as a part of this one.
  Result<> run_within(const engine::Plan& part) const;

  // Calls `attempt` until it returns no words for what it still waits on, and shows those words as progress. When
  // `patience` has run out they become the error. A passing error from Kubernetes counts as waiting.
  Result<> wait_until(core::Duration patience, const std::function<Result<std::string>()>& attempt) const;

  // Repeats `attempt` for a while, as long as its errors are passing ones.
  Result<> persist(const std::function<Result<>()>& attempt) const;
};

// A step that is more than one ARM operation.
using Task = std::function<Result<>(const Work&)>;

struct Job {
  engine::Plan plan;
  engine::State state;               // As the plan saw it.
  std::map<ResourceId, Task> tasks;  // By `Step::resource.id`. Any other step goes to the ARM driver.
  std::map<ResourceId, std::shared_ptr<ClusterApi>> apis;  // By the cluster's id.

  std::map<ResourceId, std::vector<Disruption>> disruptions;  // Likewise.
  std::map<ResourceId, std::string> lease_revisions;          // Likewise, where the plan drains nodes.
  std::set<ResourceId> spoken_for;                            // Not in the file, yet a step will see to them.
  Draining draining;

  void add(engine::Step step, Task task = {});
  engine::Step* find(const ResourceId& id);  // Null if there is none. It is valid until the next `add`.
  std::shared_ptr<ClusterApi> api(const Session& session, const blueprint::Site& site);
};

// Makes all of the cluster's steps wait for its lease. Call it once they are in the plan.
void add_turn(Job& job, const Session& session, const blueprint::Site& site);
ResourceId turn_id(const blueprint::Site& site);

// The code of a step's error when nothing went wrong, but something is left undone. Its message says why.
inline constexpr auto left_undone = "LeftUndone";

std::vector<engine::Outcome> run(const Session& session, const Job& job, engine::Events& events);

}  // namespace azkctl::lifecycle
