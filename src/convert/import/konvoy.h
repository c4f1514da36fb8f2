// Konvoy 1's cluster.yaml as ours.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "convert/draft.h"

namespace azkctl::convert {

std::expected<Imported, core::Diagnostic> import_konvoy(std::string_view content, const std::string& file,
                                                        const catalog::Catalog& catalog);

}  // namespace azkctl::convert
