// The steps of an AKS cluster, and its credentials. Its pools are stored as its children.
#pragma once

#include <string>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_cluster(Subscription& subscription, const Draft& draft);
Answer<> realize_cluster(Subscription& subscription, const Draft& draft);
Answer<> check_cluster(const Subscription& subscription, const std::string& id);
void show_cluster(const Subscription& subscription, Json& cluster);

// listClusterUserCredential and listClusterAdminCredential.
Answer<Reply> list_credentials(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
