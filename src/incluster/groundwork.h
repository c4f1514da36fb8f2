// What must be in the cluster before Helm can install or upgrade a release.
#pragma once

#include "job/job.h"

namespace azkctl::incluster {

// Its objects are left behind when the release goes, as Helm leaves a chart's own definitions.
Result<> lay_groundwork(const Work& work, const kube::Client& client, const helm::Helm& helm,
                        const helm::Release& groundwork, const std::optional<std::string>& version);

// Whether it is a Steward whose DataStore, which is no object of the release, is gone. It has its first values.
Result<bool> lacks_datastore(const kube::Client& client, const helm::Release& release);

// The disk controller holds a port of its host, and its chart cannot set the update strategy. By default the new pod
// would wait for that port for ever: github.com/kubernetes-sigs/azurefile-csi-driver/issues/742.
Result<> let_disk_controller_make_way(const kube::Client& client, const helm::Release& release);

}  // namespace azkctl::incluster
