// What is lost when Helm installs, upgrades or uninstalls a release.
#pragma once

#include "clients/helm/helm.h"
#include "incluster/object_losses.h"

namespace azkctl::incluster {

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

// Each Deployment that runs the program of this chart, whoever installed it.
Result<std::vector<Json>> deployments_of(const kube::Client& management, std::string_view chart);

}  // namespace azkctl::incluster
