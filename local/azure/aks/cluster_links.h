// What an AKS cluster needs of the user's own network resources, and does to them: its private DNS zone, its pod
// subnets and its outbound addresses.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto zone_link_type = "Microsoft.Network/privateDnsZones/virtualNetworkLinks";

// A request that names one source of outbound addresses ends the others.
Answer<> shape_outbound_source(const Draft& draft);

Answer<> check_cluster_links(const Subscription& subscription, const Json& cluster);

// Links the cluster's network to its zone, and takes or releases the subnets of its pods and its API server.
// `cluster` may have been deleted.
void follow_cluster_links(Subscription& subscription, const Json& cluster);

// Azure clears the links of DNS zones to a network that is deleted: learn.microsoft.com/azure/dns/dns-faq-private.
void release_virtual_network(Subscription& subscription, const Json& network);

}  // namespace azkctl::local::azure
