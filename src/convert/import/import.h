// Clusters that were described elsewhere, as our file.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "convert/draft.h"
#include "convert/terraform/configuration.h"
#include "engine/resource.h"

namespace azkctl::convert {

// `state` has the cluster, its pools, its subscription's role assignments and what azkctl made for it.
Result<Imported> import_aks(const ResourceId& cluster, bool names_subscription, const engine::State& state,
                            const catalog::Catalog& catalog);

// The same before it is printed. `state` must have the cluster.
Draft draft_aks(const ResourceId& cluster, bool names_subscription, const engine::State& state,
                const catalog::Catalog& catalog, Imported& into);

std::unexpected<Error> no_such_cluster(const ResourceId& cluster);

// Adds a cluster's body, and a body for each of its pools.
void add_with_pools(engine::State& state, const ResourceId& cluster, const Json& body);

// The output of `az aks show` or `az aks list`, or Azure's own reply.
Result<engine::State> read_saved_aks(std::string_view text, const std::string& file);

std::expected<Imported, core::Diagnostic> import_konvoy(std::string_view content, const std::string& file,
                                                        const catalog::Catalog& catalog);

// `path` is as for `read_terraform`.
Result<Imported> import_terraform(const std::filesystem::path& path, const Variables& variables);

}  // namespace azkctl::convert
