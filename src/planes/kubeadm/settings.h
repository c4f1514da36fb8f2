// Keeping the settings of a kubeadm control plane's programs true to the file.
//
// kubeadm's ConfigMap has those that a machine gets when it joins or is upgraded, and is written once all machines have
// them. A label on each Node has a hash of those that its machine has.
#pragma once

#include "planes/machines/joining.h"

namespace azkctl::planes {

// The ClusterConfiguration in kubeadm's ConfigMap, without its version.
Result<Json> await_configuration(const Work& work, const SelfManaged& cluster);

// For a control plane that is to be initialised or to join with this configuration.
void add_settings(Joining& joining, const SelfManaged& cluster, const Json& configuration, const Salt& salt);

// One machine at a time. With a version, the ConfigMap gets that too.
Result<> converge_settings(const Work& work, const SelfManaged& cluster,
                           const std::optional<core::Version>& version = {});

// The step for that.
Result<StepId> add_settings_step(Job& job, const SharedCluster& cluster, const StepIds& after);

// The step that has a cluster that was made without encryption use it. Each worker must have its setup by then.
Result<StepId> add_encryption_step(Job& job, const SharedCluster& cluster, const StepIds& after);

}  // namespace azkctl::planes
