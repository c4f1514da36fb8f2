#include "clients/kube/discovery.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"

namespace azkctl::kube {

Result<std::optional<Location>> Discovery::locate(const Client& client, const ObjectName& name) {
  const std::string root =
      fmt::format("/{}/{}", name.group().empty() ? "api" : "apis", http::escape_path(name.api_version));
  const std::pair key(name.api_version, name.kind);
  if (!kinds_.contains(key)) {
    const Json served = TRY(client.find(root));
    for (const Json& resource : core::list_at(served, "/resources")) {
      const std::string plural = core::text_at(resource, "/name");
      if (!plural.contains('/'))
        kinds_[{name.api_version, core::text_at(resource, "/kind")}] = {plural, core::flag_at(resource, "/namespaced")};
    }
  }
  const auto kind = kinds_.find(key);
  if (kind == kinds_.end()) return std::nullopt;

  Location location{.name = name};
  std::string& namespace_name = location.name.namespace_name;
  namespace_name = !kind->second.namespaced ? "" : namespace_name.empty() ? "default" : namespace_name;
  location.path = fmt::format("{}{}{}/{}/{}", root, namespace_name.empty() ? "" : "/namespaces/",
                              http::escape(namespace_name), kind->second.plural, http::escape(name.name));
  return location;
}

}  // namespace azkctl::kube
