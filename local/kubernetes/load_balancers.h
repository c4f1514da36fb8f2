// Stands in for the Service controller of kubernetes-sigs/cloud-provider-azure, with its names and tags.
#pragma once

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

inline constexpr auto balancer_finalizer = "service.kubernetes.io/load-balancer-cleanup";

bool wants_balancer(const Json& service);
bool is_internal(const Json& service);

// The value of service.beta.kubernetes.io/azure-load-balancer-NAME.
std::string balancer_annotation(const Json& service, std::string_view name);

// The tags of the public address that is made for the Service.
Json address_tags(const std::string& cluster_name, const Json& service);

// The names of the Service's rules and probes start with this too.
std::string frontend_name(const Json& service);

// In the Service's status.
Result<> show_address(const kube::Client& api, const Json& service, const std::string& address);

// Gives a LoadBalancer Service its frontend, rules and address in the node group, or takes them away.
Result<> balance_service(Site& site, const Json& service);

}  // namespace azkctl::local::kubernetes
