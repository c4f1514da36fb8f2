// Stands in for the Service controller of kubernetes-sigs/cloud-provider-azure, with its names and tags.
#pragma once

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

inline constexpr auto balancer_finalizer = "service.kubernetes.io/load-balancer-cleanup";

bool wants_balancer(const Json& service);
bool is_internal(const Json& service);

// The names of the Service's rules and probes start with this too.
std::string frontend_name(const Json& service);

// In the Service's status.
Result<> show_address(const kube::Client& api, const Json& service, const std::string& address);

// Gives a LoadBalancer Service its frontend, rules and address in the node group, or takes them away.
Result<> balance_service(Site& site, const Json& service);

}  // namespace azkctl::local::kubernetes
