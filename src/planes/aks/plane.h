// A cluster whose control plane and nodes AKS runs. Each member is defined in the file of its subject.
#pragma once

#include "planes/plane.h"

namespace azkctl::planes {

class AksPlane final : public Plane {
 public:
  Footprint footprint(const blueprint::Site&) const override;
  config::Cluster with_live_values(const blueprint::Site&, const engine::State&) const override;
  Result<engine::State> read(const Session&, const Target&) const override;
  rules::LiveCluster live_cluster(const blueprint::Site&, const engine::State&) const override;
  std::optional<config::Cluster> running(const blueprint::Site&, const engine::State&) const override;
  std::shared_ptr<ClusterApi> open_api(const Session&, const blueprint::Site&) const override;
  const Json& control_plane_record(const blueprint::Site&, const engine::State&) const override;
  StepId api_step(const blueprint::Site&) const override;
  StepId upgrade_step(const blueprint::Site& site) const override { return site.id; }
  bool changes_access(const Job&, const blueprint::Site&) const override;
  rules::Fact<rules::Admittance> admittance(const Session&, const blueprint::Site&, const engine::State&,
                                            const Job*) const override;
  Result<> settle_network(const Session&, std::span<Target>, std::span<const Target>,
                          const engine::State&) const override;
  std::vector<std::string> keep_guards(Target&, const engine::State&) const override;
  Result<> gather_inputs(const Session&, const blueprint::Site&, const engine::State&,
                         blueprint::Inputs&) const override;
  void plan_pools(Job&, const Session&, const blueprint::Site&, const ApplyOptions&) const override;
  Result<> plan_nodes(Job&, const Session&, Target&, const incluster::LocalFiles&, const blueprint::Inputs&,
                      const ApplyOptions&) const override;
  void add_removal(Job&, const Session&, const blueprint::Site&, engine::Step, bool) const override;
  void complete_steps(Job&, const blueprint::Site&) const override;
  Result<> plan_destroy(Job&, const Session&, const blueprint::Site&, Destruction&) const override;
  Result<> plan_unlinking(Job&, const Session&, const Target&, const Destruction&) const override;
  Result<> plan_power(Job&, const Session&, const blueprint::Site&, Power, bool) const override;
  Result<engine::State> describe(const Session&, const Target&, Health&) const override;
  Result<> examine(const Session&, const blueprint::Site&, const engine::State&, ClusterApi&, Health&) const override;
  Result<std::optional<Outputs>> read_outputs(const Session&, const Target&) const override;
};

// Whether the last operation on the cluster or pool had failed when the plan read it.
bool has_failed(const Job& job, const ResourceId& id);

// Before an upgrade or a reimaging, gives the pools those of their changes that help the pods. Returns the steps.
StepIds make_room_first(Job& job, const blueprint::Site& site);

// Also refuses what would leave a pool ahead of the control plane, or too far behind it.
void add_aks_upgrade(Job& job, const Session& session, const blueprint::Site& site, StepIds done);

// Before egress moves to other addresses of our NAT gateway, they are added to the authorized ranges; the cluster's own
// step drops the old ones afterwards. Before a subnet loses its gateway or routes, the cluster gets its load balancer.
void keep_nodes_connected(Job& job, const blueprint::Site& site);

// Says where a change of the cluster has AKS reimage every node, and in how many requests AKS takes its network's.
void note_reimaging(Job& job, const Session& session, const blueprint::Site& site);
bool reimages_nodes(const engine::FieldChange& change);

// The resource as its step will leave it, with all that the file omits.
core::Document planned_body(const Job& job, const ResourceId& id);

// For the rehearsal: the labels and taints that a pool's step changes, if any; that a step has AKS reimage a pool; and
// that AKS takes up an upgrade that has failed, if the pool's step sends it again.
void declare_marks(Job& job, const engine::Step& step);
void declare_reimaging(Job& job, const Session& session, const engine::Step& step, const ResourceId& pool);
void declare_resumption(Job& job, const Session& session, const engine::Step& step);

// Adds a node image upgrade to the pool's step, unless that gives it fresh nodes anyway.
void add_image_upgrade(Job& job, const ResourceId& pool);

// The names of an AKS cluster's tenants, but for those that are `going`.
Result<std::set<std::string>> staying_tenants(Job& job, const Session& session, const blueprint::Site& management,
                                              std::span<const Target> going);

// Gives `inputs` the addresses of other people's NAT gateways, and warns of their tags that AKS will write over.
Result<> read_existing_network(const Session& session, const blueprint::Site& site, blueprint::Inputs& inputs);

// Refuses a change that does not go with the live values which the file omits.
void refuse_conflicts_with_kept(Job& job, const blueprint::Site& site, const catalog::Catalog& catalog);

}  // namespace azkctl::planes
