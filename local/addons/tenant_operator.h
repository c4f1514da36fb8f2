// Stands in for Steward and Kamaji: it makes of each TenantControlPlane the objects and the status that they do.
#pragma once

#include <filesystem>
#include <string>

#include "base/core/clock.h"
#include "clients/kube/client.h"

namespace azkctl::local::addons {

// On the operator's Deployment, and on a control plane's Deployment and pods.
inline constexpr auto role_label = "local.azkctl.io/role";

// On a control plane's pods: all that it takes to run its programs, as JSON.
inline constexpr auto plan_pointer = "/metadata/annotations/local.azkctl.io~1plan";

struct TenantOperator {
  const kube::Client& api;
  core::Clock& clock;
  std::filesystem::path folder;  // Has a subfolder for each tenant, named by its uid.
  std::string group;
  int newest_minor = 0;

  std::string root() const { return "/apis/" + group + "/v1alpha1"; }

  // Takes a TenantControlPlane one step further. Returns whether it is Ready.
  Result<bool> reconcile(const Json& object) const;

  // Removes the objects and the data of one that is being deleted. Its programs must have ended.
  Result<> finalize(const Json& object) const;
};

}  // namespace azkctl::local::addons
