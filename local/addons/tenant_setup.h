// What Steward and Kamaji put into a tenant once its API serves. As they do, it has kubeadm write most of it.
#pragma once

#include <filesystem>
#include <stop_token>

#include "base/core/clock.h"
#include "clients/kube/client.h"

namespace azkctl::local::addons {

struct TenantSetup {
  std::filesystem::path kubeadm;
  std::filesystem::path folder;  // The control plane's.
  kube::Access access;
  core::Clock& clock;
  std::stop_token stop;
};

// `plan` is the annotation of the control plane's pods. Safe to do again.
Result<> set_up_tenant(const TenantSetup& setup, const Json& plan);

}  // namespace azkctl::local::addons
