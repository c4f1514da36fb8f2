// Peerings of virtual networks. Each side is a resource, and the two find each other.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto peering_type = "Microsoft.Network/virtualNetworks/virtualNetworkPeerings";

Answer<> shape_peering(Subscription& subscription, const Draft& draft);
Answer<> connect_peering(Subscription& subscription, const Draft& draft);
void show_peering(const Subscription& subscription, Json& peering);

// A side keeps the remote range that it was made with, until a write has syncRemoteAddressSpace=true.
Answer<Reply> put_peering(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
