// A working fake of a management cluster in which Steward is installed. Its one tenant is the world's `Kubernetes`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/simulation/guests.h"

namespace azkctl::simulation {

class Management {
 public:
  Management(local::azure::Cloud& cloud, core::Clock& clock, Kubernetes& tenant, Guests& guests);

  // Whether the request is for this cluster. Only AKS's API has a host name; a tenant's has an IP address.
  static bool is_addressee(const http::Request& request) { return request.url.contains(".azmk8s."); }
  Result<http::Response> serve(const http::Request& request);

  // What the operator and AKS's cloud controller do by themselves.
  void step();

  Json plane() const;  // The TenantControlPlane; null if there is none.

  void lose(const std::string& path);  // Deletes each object whose path contains this text.

  static inline const std::string steward_root = "/apis/steward.butlerlabs.dev/v1alpha1";
  static inline const std::string plane_path = steward_root + "/namespaces/shop/tenantcontrolplanes/shop";
  static inline const std::string tenant_namespace = "/api/v1/namespaces/shop";

  Kubernetes cluster;
  bool pods_fit = true;
  std::string driver = "etcd";        // The datastore's.
  int datastore = 1;                  // Change the number to replace the datastore.
  std::vector<std::string> versions;  // The versions that the control plane has run, in order.

 private:
  Json in_all_namespaces(const std::string& plural) const;
  void follow_public_service();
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
  Json spec_;                                   // The last spec that the operator has seen.
  core::Time rolled_out_;                       // When that spec's pods are ready.
  int authorities_ = 0;                         // How many CAs the operator has made.
  int addresses_ = 0;                           // How many internal addresses have been given out.
  std::map<std::string, core::Time> job_ends_;  // By the Job's name.
};

}  // namespace azkctl::simulation
