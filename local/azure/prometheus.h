// The records of managed Prometheus: Azure Monitor workspaces, which the API calls accounts, and data collection
// endpoints. Their fields are as in the recorded tests of Azure/azure-service-operator, with host names under .invalid.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto monitor_account_type = "Microsoft.Monitor/accounts";
inline constexpr auto collection_endpoint_type = "Microsoft.Insights/dataCollectionEndpoints";

Answer<> shape_collection_endpoint(Subscription& subscription, const Draft& draft);
Answer<> shape_monitor_account(Subscription& subscription, const Draft& draft);

// An account keeps its default rule and endpoint in a resource group of its own.
Answer<> make_account_group(Subscription& subscription, const Draft& draft);
void remove_account_group(Subscription& subscription, const Json& account);

}  // namespace azkctl::local::azure
