// A live AKS cluster as a short file.
#pragma once

#include "catalog/catalog.h"
#include "convert/draft.h"
#include "engine/resource.h"

namespace azkctl::convert {

// `state` has the cluster, its pools, its subscription's role assignments and what azkctl made for it.
Result<Imported> import_aks(const ResourceId& cluster, bool names_subscription, const engine::State& state,
                            const catalog::Catalog& catalog);

}  // namespace azkctl::convert
