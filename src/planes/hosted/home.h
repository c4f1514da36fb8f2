// Where a tenant's control plane lives, and what the management cluster tells of it.
#pragma once

#include <string>
#include <vector>

#include "job/session.h"

namespace azkctl::planes {

struct Home {
  explicit Home(const blueprint::Site& tenant);

  std::string namespace_path() const;
  std::string plane_label() const { return "TenantControlPlane " + namespace_name + "/" + name; }
  std::string plane_path() const;
  std::string public_service_path() const;
  std::string secret_path(const std::string& secret) const;
  std::string jobs_path() const;

  Target management;
  config::Operator kind;
  std::string namespace_name;
  std::string name;
  std::string public_service;
  std::string secret_prefix;  // Of azkctl's own Secrets,
  std::string key_secret;     // and the one with the tenant's key.
};

// The operator's state and the count of ready pods, as "Steward reports Ready, with 3 of 3 pods ready".
std::string plane_summary(const Home& home, const Json& plane);

// Whether no pod of it runs or is about to.
Result<bool> has_stopped(const kube::Client& management, const Home& home);

// Whether it is Ready and every pod runs its present spec.
Result<bool> is_rolled_out(const kube::Client& management, const Home& home, const Json& plane);

// Of its datastore's client certificate. An error if cert-manager renews that.
Result<core::Time> end_of_unrenewed_certificate(const kube::Client& management, const Home& home, const Json& plane);

// What may be holding it up, a line each and the most telling last: Warning events, then containers that fail, and
// an operator that does not run.
Result<std::vector<std::string>> plane_problems(const kube::Client& management, const Home& home);

}  // namespace azkctl::planes
