#include "planes/encryption.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"

namespace azkctl::planes {

Result<> rewrite_secrets(const Work& work, ClusterApi& api) {
  std::set<std::string> paths;
  TRY(work.retry([&]() -> Result<> {
    return TRY(api.client()).for_each("/api/v1/secrets", [&](const Json& secret) {
      paths.insert(fmt::format("/api/v1/namespaces/{}/secrets/{}",
                               http::escape(core::text_at(secret, "/metadata/namespace")),
                               http::escape(core::text_at(secret, "/metadata/name"))));
    });
  }));
  work.tell("writing " + core::counted(std::ssize(paths), "Secret"));
  std::vector<std::string> refusals;
  for (const std::string& path : paths) {
    TRY(work.retry([&]() -> Result<> {
      const Result<Json> written = TRY(api.client()).merge_patch(path, Json::object());
      if (written || written.error().code == "NotFound") return {};
      if (!std::ranges::contains(std::array{400, 403, 422}, written.error().status))
        return std::unexpected(written.error());
      refusals.push_back(fmt::format("{}: {}", path, written.error().message));
      return {};
    }));
  }
  if (refusals.empty()) return {};
  return fail(fmt::format("Kubernetes refuses to write {} again, which encryption needs; the first is {}",
                          core::counted(std::ssize(refusals), "Secret"), refusals[0]),
              "let the admission policy allow an update that changes nothing, then run this again");
}

}  // namespace azkctl::planes
