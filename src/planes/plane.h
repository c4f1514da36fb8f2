// What differs among AKS, kubeadm and hosted clusters. An operation asks a cluster's plane, and never its kind.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/grants.h"
#include "incluster/local_files.h"
#include "job/job.h"
#include "planes/backups.h"
#include "planes/health.h"
#include "rules/live/facts.h"

namespace azkctl::planes {

// What a cluster has in Azure, and needs of it.
struct Footprint {
  ResourceId cluster;                    // The resource that is the cluster. Empty if there is none.
  ResourceId node_group;                 // Where its machines are.
  std::vector<ResourceId> resources;     // What a survey reads at once,
  std::vector<std::string> lists;        // with these request paths,
  ResourceId management;                 // and what it reads once it knows the live values.
  std::vector<blueprint::Grant> grants;  // On top of those within its groups and its network.
  std::vector<ResourceId> role_scopes;   // Where a new one gives roles, whatever its file says.
  std::vector<std::string> providers;    // Beside Compute and Network.
  bool takes_aks_versions = false;
  bool admits_by_role = false;  // So that dropping a role may lock the caller out.
};

// What `destroy` has found of all the file's clusters.
struct Destruction {
  std::span<const Target> targets;
  const engine::State& contents;  // Of their groups.
  std::vector<engine::Resource> owned;
  std::set<ResourceId> going_along;  // What Azure deletes along with the steps' own resources.
};

// The addresses that the nodes' outbound traffic comes from.
struct Egress {
  bool is_routed = false;          // Through something of the user's own.
  std::set<ResourceId> addresses;  // Single ones and prefixes.
  std::set<ResourceId> subnets;    // Any of them may have a NAT gateway, which then comes first.

  void add_addresses(const Json& links);
};

struct Outputs {
  core::Document values;  // The keys of `outputs -o json` that take no further request.
  Result<std::string> endpoint;
  ResourceId identity;  // These two are yet to be read, unless the first is empty.
  ResourceId kubelet_identity;
  Egress egress;
  ResourceId bastion;  // Its public address. Empty if there is none.
};

// Null for an empty text.
Json text_or_null(const Json& body, std::string_view pointer);

enum class Power { Stop, Start };

struct RestoreOptions {
  std::optional<core::Time> at;
  bool delete_data = false;
  catalog::Catalog catalog;
};

// It has no state, and only reads: what is to change, it adds to a job.
class Plane {
 public:
  virtual ~Plane() = default;

  // What exists.

  virtual Footprint footprint(const blueprint::Site& site) const = 0;
  virtual config::Cluster with_live_values(const blueprint::Site& site, const engine::State& state) const = 0;

  // The least that the next two need.
  virtual Result<engine::State> read(const Session& session, const Target& target) const = 0;
  virtual rules::LiveCluster live_cluster(const blueprint::Site& site, const engine::State& state) const = 0;

  // What costs money or may retire, as a file would have it. All its machines are pools. None if it does not exist.
  virtual std::optional<config::Cluster> running(const blueprint::Site& site, const engine::State& state) const = 0;

  // Reaching the API.

  virtual std::shared_ptr<ClusterApi> open_api(const Session& session, const blueprint::Site& site) const = 0;

  // The body that tells of its control plane; null until it has one.
  virtual const Json& control_plane_record(const blueprint::Site& site, const engine::State& state) const = 0;

  // Once this step is done, Kubernetes has answered.
  virtual StepId api_step(const blueprint::Site& site) const = 0;

  // The step that takes the control plane to the file's version, in a job that upgrades it.
  virtual StepId upgrade_step(const blueprint::Site& site) const = 0;

  // Whether the job may open the API to a login that it does not let in now.
  virtual bool changes_access(const Job& /*job*/, const blueprint::Site& /*site*/) const { return false; }

  // Whether the caller will be an administrator after the job, or without a job once the file is applied.
  virtual rules::Fact<rules::Admittance> admittance(const Session& /*session*/, const blueprint::Site& /*site*/,
                                                    const engine::State& /*state*/, const Job* /*job*/) const {
    return std::nullopt;
  }

  // `apply` calls these in this order.

  // Completes the network of the last of `settled`, which are the first of `targets` with their live values.
  virtual Result<> settle_network(const Session& /*session*/, std::span<Target> /*settled*/,
                                  std::span<const Target> /*targets*/, const engine::State& /*state*/) const {
    return {};
  }

  // Gives `live` the guards that Azure shows and its file omits. Returns a note for each.
  virtual std::vector<std::string> keep_guards(Target& live, const engine::State& state) const = 0;

  virtual Result<> gather_inputs(const Session& /*session*/, const blueprint::Site& /*site*/,
                                 const engine::State& /*state*/, blueprint::Inputs& /*inputs*/) const {
    return {};
  }

  // What the resources' own fields cannot refuse. `contents` is the listing of the cluster's group.
  virtual void add_refusals(Job& /*job*/, const blueprint::Site& /*site*/, const engine::State& /*contents*/,
                            const ApplyOptions& /*options*/) const {}

  // The changes of pools that can be planned without asking Kubernetes.
  virtual void plan_pools(Job& job, const Session& session, const blueprint::Site& site,
                          const ApplyOptions& options) const = 0;

  // The phases Setup and Ready.
  virtual Result<> plan_nodes(Job& job, const Session& session, Target& live, const incluster::LocalFiles& files,
                              const blueprint::Inputs& inputs, const ApplyOptions& options) const = 0;

  // Adds the deletion of something that the file has dropped, with what it takes to empty its nodes.
  virtual void add_removal(Job& job, const Session& session, const blueprint::Site& site, engine::Step deletion,
                           bool drains) const = 0;

  // Once the cluster's steps are all in.
  virtual void complete_steps(Job& /*job*/, const blueprint::Site& /*site*/) const {}

  // `destroy` calls these once it has the deletions of all that has our mark: the first for each cluster, then the
  // second.

  // What goes along with those deletions, and what the cluster's controllers have made.
  virtual Result<> plan_destroy(Job& job, const Session& session, const blueprint::Site& site,
                                Destruction& found) const = 0;

  // What ties it to other clusters.
  virtual Result<> plan_unlinking(Job& /*job*/, const Session& /*session*/, const Target& /*target*/,
                                  const Destruction& /*found*/) const {
    return {};
  }

  // `stop` and `start`. With `infra_only`, the one takes no lease and the other awaits no node.
  virtual Result<> plan_power(Job& job, const Session& session, const blueprint::Site& site, Power power,
                              bool infra_only) const = 0;

  // `backup` and `restore`, for a cluster that has backups. `job.state` is a survey's.

  virtual Result<> plan_backup(Job& /*job*/, const Session& /*session*/, const Target& /*live*/) const { return {}; }
  virtual Result<> plan_restore(Job& /*job*/, const Session& /*session*/, const Target& /*live*/,
                                const blueprint::Inputs& /*inputs*/, const RestoreOptions& /*options*/) const {
    return {};
  }

  // `status` and `outputs`.

  // What Azure tells of its state and its pools. Returns what was read.
  virtual Result<engine::State> describe(const Session& session, const Target& target, Health& health) const = 0;

  // Once `health` has its nodes.
  virtual Result<> examine(const Session& /*session*/, const blueprint::Site& /*site*/, const engine::State& /*state*/,
                           ClusterApi& /*api*/, Health& /*health*/) const {
    return {};
  }

  // Nothing if the cluster does not exist.
  virtual Result<std::optional<Outputs>> read_outputs(const Session& session, const Target& target) const = 0;

  // `logs`: the last lines of one of a machine's.
  virtual Result<std::string> read_log(const Session& /*session*/, const Target& target, const std::string& /*node*/,
                                       const std::string& /*log*/) const {
    return fail(target.cluster.name + " is an AKS cluster, on whose machines azkctl cannot run scripts",
                "`kubectl debug node/NODE` gives access to a node");
  }
};

const Plane& plane_of(const config::Cluster& cluster);

// A default never moves a live cluster: what it was made with takes the place of omitted fields.
Target live_target(const Target& target, const engine::State& state);

// A pool whose count the file leaves out keeps the one that it has.
Target with_all_counts(Target target, const engine::State& state);

// The same one for all of the job's steps.
std::shared_ptr<ClusterApi> api_of(Job& job, const Session& session, const blueprint::Site& site);

// What holds for every step inside the cluster while it cannot be asked; nothing if it can. A job asks once.
Result<std::optional<PlannedAction>> action_if_api_unreachable(Job& job, const Session& session,
                                                               const blueprint::Site& site);

// Adds the step of the phase Lease. Call it once the cluster's other steps are in.
void require_lease(Job& job, const Session& session, const blueprint::Site& site);

}  // namespace azkctl::planes
