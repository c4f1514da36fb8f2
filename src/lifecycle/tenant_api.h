// The way into a tenant. Its operator keeps the administrator's credentials in the management cluster.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "lifecycle/health.h"
#include "lifecycle/machine_api.h"
#include "lifecycle/tenant_home.h"

namespace azkctl::lifecycle {

class TenantApi final : public MachineApi {
 public:
  using MachineApi::MachineApi;

  // After a change to its control plane, which may have moved its addresses.
  void refresh();

  // Adds its endpoint, and what the operator says of it.
  Result<> describe(Health& health);

 private:
  struct Management {
    Home home;
    kube::Client client;
  };
  struct Handout {
    core::Document plane;
    kube::Access internal;
  };

  Result<Facts> read_facts() override;
  Result<core::Secret> fetch_kubeconfig() override;
  Result<core::Secret> find_way(const core::Secret& kubeconfig) override;
  Result<Management> management();
  Result<Handout> handout();

  std::mutex mutex_;  // Never held during a request.
  std::optional<Management> management_;
  std::optional<Handout> handout_;
};

}  // namespace azkctl::lifecycle
