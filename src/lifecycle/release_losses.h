// What is lost when Helm uninstalls a release, or upgrades it to fewer objects.
#pragma once

#include "helm/helm.h"
#include "lifecycle/object_losses.h"

namespace azkctl::lifecycle {

// `is_pruned` may be empty. It tells the objects that the same run deletes anyway.
Result<engine::Effects> uninstall_losses(const kube::Client& client, const helm::Helm& helm,
                                         const helm::Release& release, const ObjectChoice& is_pruned);

// It renders the chart only if the release has anything to lose.
Result<engine::Effects> upgrade_losses(const kube::Client& client, const helm::Helm& helm, const helm::Release& release,
                                       const std::optional<std::string>& version, const ObjectChoice& is_pruned);

}  // namespace azkctl::lifecycle
