#include "local/azure/aks/service_mesh.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_features.h"
#include "local/azure/aks/versions.h"
#include "local/azure/draft.h"

namespace azkctl::local::azure {
namespace {

constexpr auto revisions_pointer = "/properties/serviceMeshProfile/istio/revisions";

struct MeshRevision {
  std::string_view name;
  int first_minor = 0;  // Of Kubernetes.
  int last_minor = 0;
};

// The default is the second newest: https://learn.microsoft.com/azure/aks/istio-support-policy
constexpr std::array mesh_revisions{MeshRevision{"asm-1-27", 29, 35}, MeshRevision{"asm-1-28", 30, 35},
                                    MeshRevision{"asm-1-29", 31, 36}, MeshRevision{"asm-1-30", 32, 36}};

bool has_mesh(const Json& cluster) { return core::text_at(cluster, "/properties/serviceMeshProfile/mode") == "Istio"; }

bool routes_with_istio(const Json& cluster) {
  return core::text_at(cluster,
                       "/properties/ingressProfile/webAppRouting/gatewayAPIImplementations/appRoutingIstio/mode") ==
         "Enabled";
}

// An upgrade first runs the new revision beside the old one: https://learn.microsoft.com/azure/aks/istio-upgrade
Answer<> check_mesh_revisions(const Draft& draft) {
  const Json& revisions = core::list_at(draft.body, revisions_pointer);
  const Json before = has_mesh(draft.before) ? core::list_at(draft.before, revisions_pointer) : Json::array();
  const auto is_running = [&](const Json& name) { return std::ranges::contains(before, name); };
  if (revisions.size() > 2 || (!before.empty() && std::ranges::none_of(revisions, is_running)))
    return refuse("BadRequest", "The mesh has one revision, or during an upgrade the old one and the new one.");
  const int minor = version_at(draft.body, "/properties/currentKubernetesVersion").minor;
  for (const Json& name : revisions) {
    const auto fits = [&](const MeshRevision& each) {
      return each.name == core::text_at(name, "") && minor >= each.first_minor && minor <= each.last_minor;
    };
    if (!is_running(name) && std::ranges::none_of(mesh_revisions, fits))
      return refuse("BadRequest", fmt::format("Kubernetes 1.{} has no mesh revision {}.", minor, core::dump(name)));
  }
  return {};
}

}  // namespace

Answer<> shape_service_mesh(Subscription& /*subscription*/, const Draft& draft) {
  // https://learn.microsoft.com/azure/aks/app-routing-gateway-api#limitations
  const bool mesh = has_mesh(draft.body);
  if ((routes_with_istio(draft.body) && (mesh || has_mesh(draft.before))) || (mesh && routes_with_istio(draft.before)))
    return refuse("BadRequest",
                  "Turn off either the Istio mesh or app routing's Istio, before the other is turned on.");
  if (!mesh) return {};
  // https://learn.microsoft.com/azure/aks/istio-about#limitations
  if (has_addon(draft.body, "openServiceMesh"))
    return refuse("BadRequest", "Istio does not go with Open Service Mesh.");
  put_default(draft.body, "/properties/serviceMeshProfile/istio/components", Json::object());
  if (core::list_at(draft.body, revisions_pointer).empty()) {
    const Json& before = core::list_at(draft.before, revisions_pointer);
    core::put(draft.body, revisions_pointer,
              has_mesh(draft.before) && !before.empty()
                  ? before
                  : Json::array({mesh_revisions[mesh_revisions.size() - 2].name}));
  }
  return check_mesh_revisions(draft);
}

}  // namespace azkctl::local::azure
