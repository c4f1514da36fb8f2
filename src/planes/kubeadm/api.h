// Access to the API of a kubeadm cluster.
//
// Its authority's key never leaves the control plane. So the administrator's key is made here, and its certificate is
// signed there by a run command, which anyone with rights on the VMs can send. Both are kept for later runs.
#pragma once

#include "planes/machines/access/api.h"

namespace azkctl::planes {

class KubeadmApi final : public MachineApi {
 public:
  using MachineApi::MachineApi;

  Result<kube::Credentials> sign_in() override;
  Result<kube::Credentials> personal_credentials(const Person& person) override;

 private:
  Result<Facts> read_facts() override;
  Result<core::Secret> fetch_kubeconfig() override;
  Result<core::Secret> have_signed(const Person& person);
  std::filesystem::path kept_file() const;
};

// From the load balancer or its address, which must exist.
Result<bootstrap::Endpoint> read_endpoint(const Session& session, const blueprint::Site& site);

}  // namespace azkctl::planes
