// What a kubelet would report of a pod. No container runs.
#pragma once

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

// Takes a pod one step on: to Running and Ready; if it is a Job's, to Succeeded; and if it is being deleted, away.
Result<> run_pod(Site& site, const Json& pod);

// Such a pod's program is really run, by addons/backup_pods.h, which also reports its end.
inline constexpr auto backup_pod_name = "azkctl-backup";
bool is_backup_pod(const Json& pod);

// Frees the address of a pod that has gone.
void forget_pod(Site& site, const Json& pod);

}  // namespace azkctl::local::kubernetes
