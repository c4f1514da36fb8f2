// Whether the Deployments of Helm releases really run. A pod without a readiness probe is Ready between two crashes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "clients/kube/client.h"

namespace azkctl::incluster {

struct DeploymentProblem {
  enum class Kind {
    Young,    // It runs, but not yet for long enough to tell.
    Down,     // No pod of it is ready.
    Failing,  // It crashes in a loop, or has stopped renewing its Lease.
  };
  Kind kind = Kind::Young;
  std::string words;
};

// The gravest first. Times are the cluster's own, so this machine's clock may be wrong.
Result<std::vector<DeploymentProblem>> deployment_problems(const kube::Client& client,
                                                           std::span<const std::string> releases);

}  // namespace azkctl::incluster
