// A key that the file omits may keep its live value, of which `check` knows nothing. Here the rules get to see it.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/live_values.h"
#include "config/about.h"
#include "config/defaults.h"
#include "planes/aks/plane.h"
#include "rules/review.h"

namespace azkctl::planes {
namespace {

// The file's cluster, with the live values that stay.
struct Kept {
  config::Cluster cluster;
  std::vector<std::string> lines;  // As "spec.network.plugin: Kubenet".

  // Whether the file omits the path, which is then noted.
  bool keeps(const std::string& path, const auto& value) {
    if (cluster.source.is_written(path) || cluster.source.is_patched(path)) return false;
    lines.push_back(fmt::format("{}: {}", path, value));
    return true;
  }
};

void keep_cluster_values(Kept& kept, const Json& live) {
  config::Network& network = kept.cluster.network;
  const Json& profile = core::at(live, "/properties/networkProfile");
  if (network.plugin && network.plugin != config::Plugin::AzureOverlay)
    kept.keeps("spec.network.plugin", *network.plugin);
  const auto dataplane = blueprint::choice_at<config::Dataplane>(profile, "/networkDataplane");
  if (dataplane == config::Dataplane::Cilium && kept.keeps("spec.network.dataplane", *dataplane))
    network.dataplane = dataplane;
  // Cilium takes the place of any other engine.
  const auto policy = blueprint::choice_at<config::Policy>(profile, "/networkPolicy").value_or(config::Policy::None);
  if (policy != config::Policy::None && config::dataplane(kept.cluster) != config::Dataplane::Cilium &&
      kept.keeps("spec.network.policy", policy))
    network.policy = policy;
  if (core::list_at(profile, "/ipFamilies").size() > 1 && kept.keeps("spec.network.dualStack", "{}"))
    network.dual_stack.emplace();
  if (core::flag_at(live, "/properties/apiServerAccessProfile/enablePrivateCluster") &&
      kept.keeps("spec.controlPlane.private", true))
    kept.cluster.control_plane.is_private = true;
  if (std::optional<config::Entra>& entra = kept.cluster.control_plane.aks.entra;
      entra && core::flag_at(live, "/properties/disableLocalAccounts") &&
      kept.keeps("spec.controlPlane.aks.entra.disableLocalAccounts", true))
    entra->disable_local_accounts = true;
}

void keep_pool_values(Kept& kept, std::size_t index, const Json& live) {
  config::NodePool& pool = kept.cluster.node_pools[index];
  const std::string path = config::item_path("spec.nodePools", index);
  const auto keep_on = [&](std::optional<bool>& member, std::string_view key, std::string_view pointer) {
    if (core::flag_at(live, pointer) && kept.keeps(fmt::format("{}.{}", path, key), true)) member = true;
  };
  keep_on(pool.trusted_launch.secure_boot, "trustedLaunch.secureBoot", "/securityProfile/enableSecureBoot");
  keep_on(pool.trusted_launch.vtpm, "trustedLaunch.vtpm", "/securityProfile/enableVTPM");
  keep_on(pool.ultra_disks, "ultraDisks", "/enableUltraSSD");
  if (!pool.zones) pool.zones = blueprint::zones_at(live, "/availabilityZones");
  if (!pool.os) pool.os = blueprint::choice_at<config::Os>(live, "/osType");
  if (pool.os == blueprint::choice_at<config::Os>(live, "/osType")) {
    if (pool.os == config::Os::Linux) keep_on(pool.fips, "fips", "/enableFIPS");
    if (std::string sku = core::text_at(live, "/osSKU"); !pool.os_sku && !sku.empty()) pool.os_sku = std::move(sku);
  }
  if (core::at(live, "/kubeletDiskType") == "Temporary" && kept.keeps(path + ".kubeletDisk", "Temporary"))
    pool.kubelet_disk = config::KubeletDisk::Temporary;
}

std::vector<core::Diagnostic> conflicts_in(const config::Cluster& cluster, const catalog::Catalog& catalog) {
  rules::Context context{catalog, {}, rules::Neighbours({})};
  rules::Review review(cluster, context);
  for (const auto check : {rules::check_plugins, rules::check_access, rules::check_identities, rules::check_dual_stack,
                           rules::check_node_settings, rules::check_cluster_settings})
    check(review);
  std::vector<core::Diagnostic> found = std::move(review).findings();
  std::erase_if(found, [](const core::Diagnostic& each) { return each.severity != core::Severity::Error; });
  return found;
}

// Empty if there is none.
std::string conflict_with_kept(const Job& job, const blueprint::Site& site, const catalog::Catalog& catalog) {
  Kept kept{site.cluster};
  keep_cluster_values(kept, body_in(job.state, site.id));
  for (std::size_t i = 0; i < site.cluster.node_pools.size(); ++i) {
    const ResourceId id = site.pool(site.cluster.node_pools[i].name);
    const Json& live = body_in(job.state, id);
    if (!live.is_null()) keep_pool_values(kept, i, core::at(live, "/properties"));
  }
  if (kept.lines.empty()) return {};
  const std::vector<core::Diagnostic> found = conflicts_in(kept.cluster, catalog);
  if (found.empty()) return {};
  const core::Diagnostic& first = found.front();
  const std::string pool = first.path.substr(0, first.path.find(']'));
  std::erase_if(kept.lines,
                [&](const std::string& line) { return line.contains('[') && !line.starts_with(pool + "]"); });
  if (kept.lines.empty()) return {};
  return fmt::format(
      "{} [{}]. Keys that the file omits keep their live values ({}); write these values in the file, and `azkctl "
      "check` says what to change",
      first.message, first.rule, core::join(kept.lines, ", "));
}

// learn.microsoft.com/azure/aks/create-node-pools.
void refuse_windows_without_profile(Job& job, const blueprint::Site& site) {
  constexpr auto pointer = "/properties/windowsProfile";
  if (!core::at(body_in(job.state, site.id), pointer).is_null() ||
      !core::at(*site.cluster.control_plane.aks.arm, pointer).is_null())
    return;
  for (const config::NodePool& pool : site.cluster.node_pools) {
    engine::Step& step = job.steps.at(site.pool(pool.name));
    if (config::os(pool) == config::Os::Windows && step.is_change())
      engine::refuse(step, fmt::format("the cluster was made without a Windows profile, which AKS does not add; {}",
                                       config::second_cluster));
  }
}

}  // namespace

void refuse_conflicts_with_kept(Job& job, const blueprint::Site& site, const catalog::Catalog& catalog) {
  const auto changes = [&](const engine::Step& step) { return step.resource.owner == site.owner && step.is_change(); };
  if (!job.state.contains(site.id) || std::ranges::none_of(job.steps, changes)) return;
  if (std::string conflict = conflict_with_kept(job, site, catalog); !conflict.empty())
    return engine::refuse(job.steps.at(site.id), std::move(conflict));
  refuse_windows_without_profile(job, site);
}

}  // namespace azkctl::planes
