// A working fake of a management cluster in which Steward is installed. Its one tenant is the world's `Kubernetes`.
#pragma once

#include <optional>
#include <string>

#include "tests/simulation/guests.h"

namespace azkctl::simulation {

class Management {
 public:
  Management(local::azure::Cloud& cloud, core::Clock& clock, Kubernetes& tenant, Guests& guests);

  // Only AKS's API has a name.
  static bool is_meant(const http::Request& request) { return request.url.contains(".azmk8s."); }
  Result<http::Response> serve(const http::Request& request);

  // What the operator and AKS's cloud controller do by themselves.
  void step();

  Json plane() const;  // The TenantControlPlane; null if there is none.

  Kubernetes cluster;
  bool pods_fit = true;
  std::vector<std::string> versions;  // That the control plane has run, in turn.

 private:
  Json everywhere(const std::string& plural) const;
  void balance();
  void operate(Json& plane);
  void publish_ready(Json& plane);

  local::azure::Cloud& cloud_;
  core::Clock& clock_;
  Kubernetes& tenant_;
  Guests& guests_;
  std::string address_id_;  // Of the public Service's address, while it has one.
  Json spec_;               // The last that the operator has seen,
  core::Time rolled_out_;   // and when its pods are ready.
};

}  // namespace azkctl::simulation
