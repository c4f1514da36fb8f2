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

  void lose(const std::string& path);  // Someone deletes it.

  static inline const std::string steward_root = "/apis/steward.butlerlabs.dev/v1alpha1";
  static inline const std::string plane_path = steward_root + "/namespaces/shop/tenantcontrolplanes/shop";
  static inline const std::string space = "/api/v1/namespaces/shop";

  Kubernetes cluster;
  bool pods_fit = true;
  std::string driver = "etcd";        // The datastore's.
  int datastore = 1;                  // Another number is another one.
  std::vector<std::string> versions;  // That the control plane has run, in turn.

 private:
  Json everywhere(const std::string& plural) const;
  void balance();
  void operate(Json& plane);
  void publish_keys(Json& plane);
  void publish_ready(Json& plane);

  // These are in management_jobs.cc.
  void run_jobs();
  Result<std::string> run_program(const Json& pod, const std::string& command, const std::string& argument);

  local::azure::Cloud& cloud_;
  core::Clock& clock_;
  Kubernetes& tenant_;
  Guests& guests_;
  std::string address_id_;                      // Of the public Service's address, while it has one.
  Json spec_;                                   // The last that the operator has seen,
  core::Time rolled_out_;                       // and when its pods are ready.
  int authorities_ = 0;                         // That it has made.
  int addresses_ = 0;                           // The internal ones that it has been given.
  std::map<std::string, core::Time> job_ends_;  // By the Job's name.
};

}  // namespace azkctl::simulation
