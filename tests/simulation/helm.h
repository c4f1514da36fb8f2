// A working fake of the `helm` program. As the real one, it keeps each revision in a Secret and takes several requests
// for a change, so that a kill can fall between them. Each chart is one ConfigMap, and the cloud controller's a pod
// too.
#pragma once

#include "base/process/run.h"
#include "clients/kube/client.h"

namespace azkctl::simulation {

// It fails at a command or a flag that it does not know.
process::Output run_helm(const process::Command& command, std::string_view input,
                         const std::function<kube::Client(const kube::Access&)>& connect);

}  // namespace azkctl::simulation
