// The machines of a control plane as members of etcd.
#pragma once

#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

bool has_joined(const Machine& machine, const std::vector<kube::Node>& nodes);

// `group` is the control plane's, perhaps with a higher count.
Result<> join_control_planes(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group);

// Takes out of etcd the member of this host, if one is named, and those of machines that are lost.
Result<> trim_etcd(const Work& work, const SelfManaged& cluster, const std::string& leaving);

}  // namespace azkctl::planes
