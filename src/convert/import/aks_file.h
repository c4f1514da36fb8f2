// An AKS cluster's ARM bodies as the keys of our file. What has no key goes to `arm:`.
#pragma once

#include "convert/draft.h"

namespace azkctl::convert {

// The bodies hold only settings that differ from Azure's defaults, and any of them may be a gap. The cluster's has
// its `name` and `resourceGroup` too, and a pool's its `name`. A null `identity` is the one that azkctl makes.
void describe_cluster(Draft& draft, Json body, const Place& place, Imported& into);

// After the cluster and its subnets, a System pool first. `subnet` is null unless it is one of those.
void describe_pool(Draft& draft, Json body, const Json& subnet);

// Unless the cluster gets that role anyway. `scope` is as the file has it, and may be one of its subnets.
void describe_role(Draft& draft, bool is_kubelet, const Json& role, const Json& scope, bool is_on_subnet);

}  // namespace azkctl::convert
