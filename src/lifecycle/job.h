// A plan with what it takes to run it.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "arm/driver.h"
#include "engine/executor.h"
#include "kube/nodes.h"
#include "lifecycle/cluster_api.h"
#include "lifecycle/leases.h"
#include "lifecycle/session.h"

namespace azkctl::lifecycle {

enum class Drain { Evict, Force, Skip };

struct Draining {
  Drain manner = Drain::Evict;
  core::Duration timeout = std::chrono::minutes(10);

  // For a plan, after "its nodes are".
  std::string in_words() const {
    return manner == Drain::Skip ? "not drained, because of --drain skip" : "drained first";
  }
};

// Of `destroy` and `stop`.
struct RemovalOptions {
  bool delete_data = false;
  bool infra_only = false;  // Go on without the cluster's lease.
};

// A pool whose nodes all make way for new ones.
struct Disruption {
  std::string pool;
  int nodes = 0;   // Now,
  int wanted = 0;  // and in the end.
  int surge = 0;   // Without a temporary pool, so many new ones come before an old one goes.
  bool by_temporary_pool = false;
};

// From all of a cluster's nodes, those that are meant.
using NodePick = std::function<std::vector<kube::Node>(std::vector<kube::Node>)>;

// The nodes that a step empties. See departures.h.
struct Departure {
  enum class Kind {
    Removed,   // azkctl drains them, and they go.
    ByAzure,   // Azure removes or reimages them, and drains them itself if at all.
    Restarted  // azkctl drains them, and they come back with their disks.
  };
  Kind kind = Kind::Removed;
  NodePick pick;
};

// What a task may use while its step runs.
struct Work {
  const Session& session;
  const engine::Step& step;
  const engine::Pass& pass;
  arm::Driver& driver;
  engine::Events& events;
  Leases& leases;
  Draining draining;

  void tell(const std::string& progress) const { events.progressed(step, progress); }
  Result<> take_lease(ClusterApi& api, const std::optional<std::string>& planned_at = {}) const {
    return leases.take(api, planned_at, std::bind_front(&Work::tell, this));
  }

  // Each of these fails unless the step has declared what it deletes. Inside a cluster that is the step's own id.
  Result<> remove(const engine::Resource& resource) const;
  Result<kube::Client> deleting_client(ClusterApi& api) const;

  // What the ARM driver would have done with this step.
  Result<> carry_out() const;

  // Runs these steps side by side with the ARM driver, as a part of this one. What they delete belongs to `whole`.
  Result<> run_within(engine::Plan part, const ResourceId& whole = {}) const;

  // Calls `attempt` until it returns no words for what it still waits on, and shows those words as progress. When
  // `timeout` has run out they become the error. A transient error from Kubernetes counts as waiting.
  Result<> wait_until(core::Duration timeout, const std::function<Result<std::string>()>& attempt) const;

  // Repeats `attempt` for a while, as long as its errors are transient.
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
  std::map<ResourceId, Departure> departures;                 // By `Step::resource.id`.
  std::set<ResourceId> optional_steps;                        // See `if_planned`.
  std::vector<std::pair<engine::Step, Task>> lifts;           // See guards.h.
  engine::Consent consent;
  Draining draining;

  void add(engine::Step step, Task task = {});
  void precede(const ResourceId& step, Task first);  // Runs `first` as the step begins.
  engine::Step* find(const ResourceId& id);          // Null if there is none. It is valid until the next `add`.
  std::shared_ptr<ClusterApi> api(const Session& session, const blueprint::Site& site);

  // For `Resource::after`. To wait for any other step that the plan lacks is an error.
  ResourceId if_planned(const ResourceId& step);

  // Has the gate refuse what it would not let run, so that the plan shows that. Call it once all steps are in.
  void judge();
};

// Makes all of the cluster's steps wait for its lease. Call it once they are in the plan.
void require_lease(Job& job, const Session& session, const blueprint::Site& site);
ResourceId lease_id(const blueprint::Site& site);

// The code of a step's error when nothing went wrong, but something is left undone. Its message says why.
inline constexpr auto left_undone = "LeftUndone";

// An error means that the job has not passed the gate, and that nothing was changed.
Result<std::vector<engine::Outcome>> run(const Session& session, const Job& job, engine::Events& events);

}  // namespace azkctl::lifecycle
