#include "cli/catalog_cache.h"

#include <fmt/format.h>

#include "base/core/file.h"
#include "base/http/url.h"
#include "cli/environment.h"

namespace azkctl::cli {

Result<std::filesystem::path> catalog_cache_path(const Context& context) {
  const std::string file =
      fmt::format("catalog-v{}-{}.txt", catalog::cache_version, http::escape(core::lower(cloud_name(context.cloud))));
  if (const std::filesystem::path folder = state_folder(); !folder.empty()) return folder / file;
  return fail("there is no folder for the catalog's cache", "set AZKCTL_HOME");
}

catalog::Catalog open_catalog(const Context& context) {
  const Result<std::filesystem::path> path = catalog_cache_path(context);
  if (std::error_code ignored; !path || !std::filesystem::exists(*path, ignored)) return {};
  Result<catalog::Catalog> cached = core::read_file(*path).and_then(catalog::Catalog::with_cache);
  if (cached) return *std::move(cached);
  context.console.warn({fmt::format("the damaged cache {} is ignored: {}", path->string(), cached.error().message),
                        "`azkctl catalog update` writes it again"});
  return {};
}

}  // namespace azkctl::cli
