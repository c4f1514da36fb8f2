// Access to a tenant's API. Its operator keeps the administrator's credentials in the management cluster.
#pragma once

#include <mutex>
#include <optional>

#include "planes/health.h"
#include "planes/hosted/home.h"
#include "planes/machines/access/api.h"

namespace azkctl::planes {

class TenantApi final : public MachineApi {
 public:
  using MachineApi::MachineApi;

  void refresh() override;
  Result<kube::Credentials> personal_credentials(const Person& person) override;

  // Adds its endpoint, and what the operator says of it.
  Result<> describe(Health& health);

 private:
  struct Management {
    Home home;
    kube::Client client;
  };
  struct AdminAccess {
    core::Document plane;
    kube::Access internal;
  };

  Result<Facts> read_facts() override;
  Result<core::Secret> fetch_kubeconfig() override;
  Result<core::Secret> find_route(const core::Secret& kubeconfig) override;
  Result<Management> management();
  Result<AdminAccess> admin_access();

  std::mutex mutex_;  // Never held during a request.
  std::optional<Management> management_;
  std::optional<AdminAccess> admin_access_;
};

}  // namespace azkctl::planes
