// What a kubelet would report of a pod. No container runs.
#pragma once

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

// Takes a pod one step on: to Running and Ready; if it is a Job's, to Succeeded; and if it is being deleted, away.
Result<> run_pod(Site& site, const Json& pod);

// addons/backup_pods.h really runs the program of a pod with this app.kubernetes.io/name, and reports its end.
inline constexpr auto backup_pod_name = "azkctl-backup";

// Frees the address of a pod that has gone.
void forget_pod(Site& site, const Json& pod);

}  // namespace azkctl::local::kubernetes
