// A cluster whose control plane runs on machines of its own:
//
//   machines -> kubeadm init -> certificates -> sign in -> setup, settings -> renewal, further control planes
//     -> upgrade -> (the workers) -> encryption -> first backup
#pragma once

#include "planes/backup_steps.h"
#include "planes/machines/plane.h"

namespace azkctl::planes {

class KubeadmPlane final : public MachinePlane {
 public:
  Footprint footprint(const blueprint::Site&) const override;
  StepId upgrade_step(const blueprint::Site&) const override;
  Result<> plan_backup(Job&, const Session&, const Target&) const override;
  Result<> plan_restore(Job&, const Session&, const Target&, const blueprint::Inputs&,
                        const RestoreOptions&) const override;

 private:
  std::string_view lifts_private() const override { return ""; }
  std::shared_ptr<MachineApi> open_machine_api(const Session&, const blueprint::Site&) const override;
  Result<StepId> add_control_plane(Job&, const SharedCluster&, const incluster::LocalFiles&) const override;
  Result<> add_last_steps(Job&, const SharedCluster&, const StepIds&) const override;
  Result<> describe_endpoint(const Session&, const blueprint::Site&, Health&) const override;
  void add_certificates(const kube::Client&, const kube::Access&, core::Time, Health&) const override;
  void complete_outputs(const Session&, const blueprint::Site&, Outputs&) const override;
};

inline constexpr auto certificate_lifetime = std::chrono::days(365);

Result<> take_backup(const Work& work, const SelfManaged& cluster, std::string_view kind, bool without_majority);

// `take_backup`, from a member that has etcd's majority.
TakeBackup backups_of(const SharedCluster& cluster);

// The step that renews the certificates near their end. It needs no API.
StepId add_certificate_renewal(Job& job, const SharedCluster& cluster, const StepIds& after);

// A step for each minor. Returns the last one's id, or `after` if there is none.
StepId add_kubeadm_upgrade(Job& job, const SharedCluster& cluster, const incluster::LocalFiles& files, StepId after);

}  // namespace azkctl::planes
