// What every operation makes: its steps, with all that it takes to run them.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "catalog/catalog.h"
#include "clients/kube/nodes.h"
#include "fit/rehearsal/finding.h"
#include "fit/rehearsal/move.h"
#include "job/work.h"

namespace azkctl {

using engine::Phase;
using engine::StepId;
using engine::StepIds;

struct ApplyOptions {
  bool adopt = false;  // Take over the AKS clusters and pools of the file that have no owner.
  bool prune = false;  // Remove the pools, subnets, manifests and add-ons that the file no longer lists.
  bool delete_data = false;
  bool allow_outage = false;
  bool infra_only = false;  // Change nothing in Kubernetes, and go on if it does not answer.
  catalog::Catalog catalog;
  Draining draining;
  core::Duration soak{};          // How long a wave must stay healthy before the next starts.
  std::vector<std::string> roll;  // The pools that are to get fresh nodes.
};

// Of `destroy` and `stop`.
struct RemovalOptions {
  bool delete_data = false;
  bool infra_only = false;    // Go on without the cluster's lease, and without an answer about local volumes.
  bool allow_outage = false;  // Of the tenants of a management cluster that stops.
};

// A pool whose nodes all make way for new ones, or that must grow for the pods of others.
struct Disruption {
  std::string pool;
  int nodes = 0;   // Now,
  int wanted = 0;  // and in the end.
  int surge = 0;   // Without a temporary pool, so many new ones come before an old one goes.
  bool by_temporary_pool = false;
};

// From all of a cluster's nodes, those that are meant.
using NodePick = std::function<std::vector<kube::Node>(std::vector<kube::Node>)>;

// The nodes that a step empties. See pools/departures.h.
struct Departure {
  enum class Kind {
    Removed,   // azkctl drains them, and they go.
    ByAzure,   // Azure removes or reimages them, and drains them itself if at all.
    Restarted  // azkctl drains them, and they come back with their disks.
  };
  Kind kind = Kind::Removed;
  NodePick pick;
};

// What a step does to nodes. See pools/rehearsal.h.
struct NodeMove {
  StepId step;
  rehearsal::Move move;
  NodePick pick;
};

// What a step must do, as found by reading the cluster.
struct PlannedAction {
  engine::Action action = engine::Action::Keep;
  std::string reason;
  std::vector<engine::FieldChange> fields;
  engine::Effects losses;
};

// A plan, with what its parts tell each other while it is made, and what it takes to run it.
struct Job : engine::Plan {
  engine::State state;  // As the plan saw it.
  engine::Consent consent;
  Draining draining;

  // By the cluster's id.
  std::map<ResourceId, std::shared_ptr<ClusterApi>> apis;
  std::map<ResourceId, std::optional<PlannedAction>> unreachable;
  std::map<ResourceId, std::vector<Disruption>> disruptions;
  std::map<ResourceId, std::string> lease_revisions;  // Where the plan drains nodes.

  std::vector<NodeMove> node_moves;
  std::vector<rehearsal::Finding> findings;  // Of the clusters in which not all is well.

  std::map<StepId, Departure> departures;
  std::set<ResourceId> handled_by_other_steps;  // Not in the file, yet a step will see to them.
  engine::StepGraph lifts;                      // What lifts the guards alone. See planes/guards.h.

  // Has the gate refuse what it would not let run, so that the plan shows that, and checks the order of the steps.
  // Call it once, when they are all in.
  Result<> seal();
};

// A step of this cluster that is no Azure resource. One that writes needs `planned`, or no plan shows it.
engine::Step task_step(const blueprint::Site& site, const StepId& id, Phase phase, std::string label,
                       PlannedAction planned = {engine::Action::Confirm});

// The one that waits until the cluster's nodes are Ready.
StepId readiness_id(const blueprint::Site& site);
engine::Step readiness_step(const blueprint::Site& site);

// The one that stands for the cluster as a whole.
engine::Step whole_cluster(const blueprint::Site& site);

// Runs `first` as the step begins.
void precede(engine::Step& step, Task first);

// An error means that the job has not passed the gate, and that nothing was changed.
Result<std::vector<engine::Outcome>> run_job(const Session& session, const Job& job, engine::Events& events);

}  // namespace azkctl
