// A working fake of the `helm` program. Like Helm, it keeps each revision in a Secret and takes several requests for a
// change, so that a kill can fall between them. Each chart installs one ConfigMap. The cloud controller's chart also
// installs a Deployment and a pod.
#pragma once

#include "base/process/run.h"
#include "clients/kube/client.h"

namespace azkctl::simulation {

// It fails at a command or a flag that it does not know.
process::Output run_helm(const process::Command& command, std::string_view input,
                         const std::function<kube::Client(const kube::Access&)>& connect);

}  // namespace azkctl::simulation
