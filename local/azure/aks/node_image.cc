#include "local/azure/aks/node_image.h"

#include <cstring>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/rollout.h"
#include "local/azure/aks/versions.h"
#include "local/azure/conflicts.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

// The names follow those in the recorded tests of Azure/azure-cli, and the versions of Ubuntu
// https://learn.microsoft.com/azure/aks/upgrade-os-version.
std::string image_kind(const Json& profile) {
  const std::string sku = core::text_at(profile, "/osSKU");
  if (sku.starts_with("Windows")) {
    const char* build = sku == "Windows2019" ? "17763" : sku == "Windows2022" ? "20348" : "26100";
    return fmt::format("AKSWindows-{}-containerd-{}", sku.substr(std::strlen("Windows")), build);
  }
  const bool fips = core::flag_at(profile, "/enableFIPS");
  const std::string traits =
      fmt::format("gen2{}{}{}", find_size(core::text_at(profile, "/vmSize"))->architecture == "Arm64" ? "arm64" : "",
                  fips ? "fips" : "", has_trusted_launch(profile) ? "TL" : "");
  if (!sku.starts_with("Ubuntu")) return "AKSAzureLinux-V3" + traits;
  const bool is_2404 = sku == "Ubuntu2404" ||
                       (sku == "Ubuntu" && !fips && version_at(profile, "/currentOrchestratorVersion").minor >= 35);
  return fmt::format("AKSUbuntu-{}{}containerd", is_2404 ? "2404" : "2204", traits);
}

std::string latest_image(core::Time now, const Json& profile) {
  const std::chrono::year_month_day week(std::chrono::floor<std::chrono::weeks>(now));
  const int year = int{week.year()};
  const unsigned month = unsigned{week.month()};
  if (core::text_at(profile, "/osType") == "Windows")
    return fmt::format("{}.4529.{:02}{:02}01", image_kind(profile), year % 100, month);
  return fmt::format("{}-{}{:02}.{:02}.0", image_kind(profile), year, month, unsigned{week.day()});
}

}  // namespace

void shape_node_image(core::Time now, const Pool& pool) {
  if (pool.before.is_null() || image_kind(pool.now) != image_kind(pool.before) ||
      !pool.has("/currentOrchestratorVersion", core::text_at(pool.before, "/currentOrchestratorVersion")))
    pool.now["nodeImageVersion"] = latest_image(now, pool.now);
}

// A pool that has the latest image is upgraded all the same, and keeps its image's name: the Azure CLI's
// test_aks_upgrade_node_image_only_nodepool records that of a pool six minutes old, and
// https://learn.microsoft.com/azure/aks/imds-restriction has users reimage their nodes in this way.
Answer<Reply> upgrade_node_image(Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document pool = TRY(require(subscription, id));
  TRY(check_idle(subscription, id, call.method));
  subscription.store.set(id.text, "/properties/nodeImageVersion",
                         latest_image(subscription.now, pool->at("properties")));
  TRY(reimage_pool(subscription, id.text));
  set_state(subscription, id, image_upgrade_phase);
  TRY(check_root(subscription, id));
  follow_root(subscription, id);
  return Reply{.status = 202,
               .body = view(subscription, *subscription.store.find(id.text)),
               .headers = start_operation(subscription, call, image_upgrade_phase)};
}

Answer<Reply> get_pool_upgrades(Subscription& subscription, const Call& call) {
  const core::Document pool = TRY(require(subscription, parse_id(call.id.parent())));
  const Json& profile = pool->at("properties");
  Json properties = {{"kubernetesVersion", profile.at("currentOrchestratorVersion")},
                     {"osType", profile.at("osType")},
                     {"latestNodeImageVersion", latest_image(subscription.now, profile)}};
  const Json newest = core::at(*subscription.store.find(call.id.root), "/properties/currentKubernetesVersion");
  if (newest != properties["kubernetesVersion"])
    properties["upgrades"] = Json::array({{{"kubernetesVersion", newest}}});
  return Reply{.body = Json{{"id", core::text_at(*pool, "/id") + "/upgradeProfiles/default"},
                            {"name", "default"},
                            {"type", pool_type + std::string("/upgradeProfiles")},
                            {"properties", properties}}};
}

}  // namespace azkctl::local::azure
