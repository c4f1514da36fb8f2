// What is lost when Helm installs, upgrades or uninstalls a release.
#pragma once

#include "helm/helm.h"
#include "lifecycle/object_losses.h"

namespace azkctl::lifecycle {

// Each renders the chart only if the release has anything to lose.
struct ReleaseLosses {
  const kube::Client& client;
  const helm::Helm& helm;
  const helm::Release& release;
  const ObjectChoice& is_pruned;  // The objects that the same run deletes anyway. May be empty.

  Result<engine::Effects> of_install(const std::optional<std::string>& version) const;
  Result<engine::Effects> of_upgrade(const std::optional<std::string>& version) const;
  Result<engine::Effects> of_uninstall() const;
};

}  // namespace azkctl::lifecycle
