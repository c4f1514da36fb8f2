// How Azure's controllers and Calico are set up inside a self-managed cluster.
#pragma once

#include <string>
#include <vector>

#include "base/core/json.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// The controllers are set to tag what they make, so that `destroy` finds it.
bool is_made_for(const Site& site, const Json& body);

// What the controllers sign in with.
struct ControllerLogin {
  std::string cloud;        // As the flag --cloud names it.
  core::Document identity;  // The control plane's, as Azure returns it.
};

// Kubernetes objects that the add-ons need first: azure.json, and the DNS Service if its address is not kubeadm's.
std::vector<core::Document> provider_objects(const Site& site, const ControllerLogin& login);

// The default class. The disk driver's chart makes none.
Json storage_class(const Site& site);

// The values of a built-in add-on's chart, before the user's.
Json chart_values(const Site& site, const ControllerLogin& login, std::string_view chart);

// The replicas of a built-in Deployment that follows the number of nodes. None for any other workload.
std::optional<int> built_in_replicas(const config::Cluster& cluster, std::string_view namespace_name,
                                     std::string_view name);

}  // namespace azkctl::blueprint
