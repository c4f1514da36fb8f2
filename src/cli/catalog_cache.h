// Where `catalog update` keeps the sizes and prices that it fetches.
#pragma once

#include <filesystem>

#include "catalog/catalog.h"
#include "cli/command.h"

namespace azkctl::cli {

// In $AZKCTL_HOME, by default the XDG state folder. Each cloud has its own.
Result<std::filesystem::path> catalog_cache_path(const Context& context);

// The built-in catalog, overridden by the cache if there is one. A damaged cache is ignored with a warning.
catalog::Catalog open_catalog(const Context& context);

}  // namespace azkctl::cli
