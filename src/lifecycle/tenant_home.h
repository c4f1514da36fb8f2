// Where a tenant's control plane lives, and what the management cluster tells of it.
#pragma once

#include <string>
#include <vector>

#include "lifecycle/session.h"

namespace azkctl::lifecycle {

struct Home {
  explicit Home(const blueprint::Site& tenant);

  std::string namespace_path() const;
  std::string plane_path() const;
  std::string public_service_path() const;

  Target management;
  config::Operator kind;
  std::string space;
  std::string name;
  std::string public_service;
};

// As /apis/GROUP/VERSION.
std::string operator_root(config::Operator kind);

// Null if it does not exist, or its kind does not.
Result<Json> find_object(const kube::Client& client, const std::string& path);

// Each Deployment that runs the program of this chart, whoever installed it.
Result<std::vector<Json>> deployments_of(const kube::Client& management, std::string_view chart);

// The operator's state and the count of ready pods, as "Steward reports Ready, with 3 of 3 pods ready".
std::string plane_summary(const Home& home, const Json& plane);

// Whether it is Ready and every pod runs its present spec.
Result<bool> is_rolled_out(const kube::Client& management, const Home& home, const Json& plane);

// What may be holding it up, a line each and the most telling last: Warning events, then containers that fail, and
// an operator that does not run.
Result<std::vector<std::string>> plane_problems(const kube::Client& management, const Home& home);

}  // namespace azkctl::lifecycle
