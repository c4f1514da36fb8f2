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

std::expected<Imported, core::Diagnostic> import_konvoy(std::string_view content, const std::string& file,
                                                        const catalog::Catalog& catalog);

// `path` is a folder, or a file with the output of `terraform show -json`.
Result<Imported> import_terraform(const std::filesystem::path& path, const Variables& variables);
Result<Imported> import_terraform_json(std::string_view content, const std::string& file);

}  // namespace azkctl::convert
