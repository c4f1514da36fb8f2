// A tenant: a cluster whose control plane runs as pods in a management cluster.
//
//   management cluster -> cert-manager -> operator ------> TenantControlPlane -> sign in
//                     \-> namespace -> public Service -/
#pragma once

#include "planes/machines/plane.h"

namespace azkctl::planes {

class HostedPlane final : public MachinePlane {
 public:
  Footprint footprint(const blueprint::Site&) const override;
  StepId upgrade_step(const blueprint::Site&) const override;
  bool changes_access(const Job&, const blueprint::Site&) const override;
  Result<> settle_network(const Session&, std::span<Target>, std::span<const Target>,
                          const engine::State&) const override;
  void add_refusals(Job&, const blueprint::Site&, const engine::State&, const ApplyOptions&) const override;
  Result<> plan_nodes(Job&, const Session&, Target&, const incluster::LocalFiles&, const blueprint::Inputs&,
                      const ApplyOptions&) const override;
  Result<> plan_backup(Job&, const Session&, const Target&) const override;
  Result<> plan_restore(Job&, const Session&, const Target&, const blueprint::Inputs&,
                        const RestoreOptions&) const override;
  Result<> plan_unlinking(Job&, const Session&, const Target&, const Destruction&) const override;

 private:
  std::string_view lifts_private() const override { return "false"; }
  std::shared_ptr<MachineApi> open_machine_api(const Session&, const blueprint::Site&) const override;
  Result<StepId> add_control_plane(Job&, const SharedCluster&, const incluster::LocalFiles&) const override;
  Result<> add_last_steps(Job&, const SharedCluster&, const StepIds&) const override;
  Result<> describe_endpoint(const Session&, const blueprint::Site&, Health&) const override;
  void add_certificates(const kube::Client&, const kube::Access&, core::Time, Health&) const override;
  void complete_outputs(const Session&, const blueprint::Site&, Outputs&) const override;
};

StepId tenant_plane_id(const blueprint::Site& site);

// The steps of cert-manager and the operator. Returns the last. `api_unreachable` is the management cluster's, whose
// own steps must be in the job by now.
Result<StepId> add_operator(Job& job, const Session& session, const blueprint::Site& tenant,
                            const std::optional<PlannedAction>& api_unreachable);

}  // namespace azkctl::planes
