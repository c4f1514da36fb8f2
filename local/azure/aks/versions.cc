#include "local/azure/aks/versions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "local/azure/catalog.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

std::vector<core::Version> all_patches() {
  std::vector<core::Version> patches;
  for (const core::Version& newest : kubernetes_versions) {
    for (int patch = 0; patch <= newest.patch; ++patch) patches.push_back({newest.major, newest.minor, patch});
  }
  return patches;
}

}  // namespace

Answer<core::Version> resolve_version(const std::string& asked, const std::string& current) {
  if (const auto version = core::parse_version(asked); version && !asked.starts_with('v')) {
    if (const auto running = core::parse_version(current); running && version->covers(*running)) return *running;
    for (const core::Version& newest : kubernetes_versions) {
      if (version->covers(newest)) return newest;
      if (version->major == newest.major && version->minor == newest.minor && *version < newest) return *version;
    }
  }
  return refuse("K8sVersionNotSupported", fmt::format("Kubernetes {} is not on offer. The newest patches are {}.",
                                                      asked, fmt::join(kubernetes_versions, ", ")));
}

core::Version version_at(const Json& resource, std::string_view pointer) {
  return core::parse_version(core::text_at(resource, pointer)).value_or(core::Version{});
}

Answer<Reply> list_kubernetes_versions(Subscription& /*subscription*/, const Call& /*call*/) {
  const std::vector<core::Version> patches = all_patches();
  Json minors = Json::array();
  for (const core::Version& newest : kubernetes_versions) {
    const core::Version minor{newest.major, newest.minor};
    Json entry = {{"version", fmt::to_string(minor)},
                  {"capabilities", {{"supportPlan", Json::array({"KubernetesOfficial", "AKSLongTermSupport"})}}}};
    if (newest == default_kubernetes_version) entry["isDefault"] = true;
    for (const core::Version& patch : patches) {
      if (!minor.covers(patch)) continue;
      Json& upgrades = entry["patchVersions"][fmt::to_string(patch)]["upgrades"] = Json::array();
      for (const core::Version& later : patches) {
        if (later > patch && later.minor <= patch.minor + 1) upgrades.push_back(fmt::to_string(later));
      }
    }
    minors.push_back(std::move(entry));
  }
  return Reply{.body = Json{{"values", minors}}};
}

Answer<Reply> list_pool_versions(Subscription& subscription, const Call& call) {
  const core::Document cluster = TRY(require(subscription, parse_id(call.id.root)));
  const core::Version plane = version_at(*cluster, "/properties/currentKubernetesVersion");
  Json versions = Json::array();
  for (const core::Version& patch : all_patches()) {
    if (patch > plane || patch.minor + 3 < plane.minor) continue;
    versions.push_back({{"kubernetesVersion", fmt::to_string(patch)}});
    if (patch == plane) versions.back()["default"] = true;
  }
  return Reply{.body = Json{{"id", core::text_at(*cluster, "/id") + "/availableagentpoolversions"},
                            {"name", "default"},
                            {"type", "Microsoft.ContainerService/managedClusters/availableAgentpoolVersions"},
                            {"properties", {{"agentPoolVersions", versions}}}}};
}

}  // namespace azkctl::local::azure
