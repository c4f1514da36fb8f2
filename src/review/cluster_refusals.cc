// What is refused of a change to a cluster's versions and settings.
#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/retirements.h"
#include "config/changes.h"
#include "review/provider.h"
#include "review/refusals.h"

namespace azkctl::review {
namespace {

constexpr auto plane_version = "spec.kubernetesVersion";
constexpr int most_minors_behind = 3;

// AKS allows it between long-term versions, and from a version without support. The latter must upgrade the pools in
// the same request, which azurerm never does: learn.microsoft.com/azure/aks/supported-kubernetes-versions.
bool may_skip_minors(const ClusterPair& cluster, const core::Version& from, rules::Date today) {
  const config::Cluster& after = *cluster.after;
  if (after.control_plane.aks.long_term_support == true ||
      after.source.is_broken("spec.controlPlane.aks.longTermSupport"))
    return true;
  const catalog::Retirement* row =
      catalog::retirement_of(catalog::Subject::AksVersion, fmt::format("{}.{}", from.major, from.minor));
  return !cluster.is_azurerm() && (row == nullptr || row->ends.is_before(today));
}

// azurerm sends the control plane's version alone, after all other settings:
// learn.microsoft.com/azure/aks/auto-upgrade-cluster#control-plane-upgrade-constraints.
bool channel_needs_pool_upgrades(const ClusterPair& cluster) {
  using enum config::UpgradeChannel;
  return cluster.is_azurerm() &&
         std::ranges::contains(std::array{Patch, Stable, Rapid}, cluster.after->control_plane.aks.upgrade_channel);
}

void check_upgrade(const ClusterPair& cluster, const Upgrade& upgrade, rules::Date today, Refusals& refusals) {
  const auto& [from, to] = upgrade;
  const config::Cluster& after = *cluster.after;
  if (to < from) {
    refusals.add(after, "version-downgrade", plane_version,
                 fmt::format("the control plane runs {}, and cannot go down to {}", from, to),
                 fmt::format("write \"{}.{}\"", from.major, from.minor),
                 after.control_plane.aks.upgrade_channel == config::UpgradeChannel::None
                     ? ""
                     : "the cluster's upgrade channel may have raised the version since this line was written");
  } else if (to.minor > from.minor + 1 && !may_skip_minors(cluster, from, today)) {
    refusals.add(after, "skipped-minor", plane_version,
                 fmt::format("AKS upgrades one minor at a time, so it cannot go from {} to {}", from, to),
                 fmt::format("write \"{}.{}\" and apply that first", from.major, from.minor + 1));
  } else if (channel_needs_pool_upgrades(cluster)) {
    refusals.add(after, "upgrade-channel", plane_version,
                 "azurerm upgrades the control plane alone, which AKS refuses for a cluster with an upgrade channel",
                 "leave the upgrade to the channel, or remove the channel for this apply");
  }
}

// The control plane is upgraded first. The rule for the planned state knows neither that order nor the running patch.
void check_pool_version(const ClusterPair& cluster, const PoolPair& pool, Refusals& refusals) {
  const std::optional<Upgrade> own = upgrade_of(pool);
  if (!own) return;
  const std::string path = pool.after->at("kubernetesVersion");
  const std::optional<Upgrade> plane = cluster.upgrade();
  const std::optional<core::Version> running = cluster.running_version();
  // learn.microsoft.com/azure/aks/roll-back-node-pool-version
  const bool may_go_down = pool.change.action == PoolAction::Rotate || pool.api_version >= "2026-04-01";
  if (own->to < own->from && !may_go_down) {
    refusals.add(*cluster.after, "version-downgrade", path,
                 fmt::format("the pool {} runs {}, and cannot go down to {}", pool.change.name, own->from, own->to),
                 fmt::format("write \"{}\", or make a new pool at {}", own->from, own->to));
  } else if (plane && plane->to.minor > own->from.minor + most_minors_behind &&
             plane->to.minor <= own->to.minor + most_minors_behind) {
    refusals.add(*cluster.after, "version-skew", plane_version,
                 fmt::format("the control plane goes to {} first, while the pool {} still runs {}", plane->to,
                             pool.change.name, own->from),
                 "upgrade the pool in an apply of its own first", "a pool may be three minors behind at most");
  } else if (!plane && running && running->patch && own->to > *running && own->to.minor == running->minor &&
             cluster.after->kubernetes_version && !cluster.after->kubernetes_version->patch) {
    refusals.add(
        *cluster.after, "version-skew", path,
        fmt::format("the pool's version {} is newer than the {} that the control plane runs", own->to, *running),
        fmt::format("write \"{}\", or give the control plane that patch too", *running));
  }
}

// azurerm replaces the cluster for whatever is fixed, and sends "off" for what is no longer written.
void check_setting(const ClusterPair& cluster, const Difference& difference, Refusals& refusals) {
  if (difference.pointer.empty() || !difference.is_certain || is_unset(difference.from)) return;
  const std::optional<config::Change> known = config::change_at(config::ArmBody::Cluster, difference.pointer);
  if (!known || (!cluster.is_azurerm() && (difference.to.is(hcl::Kind::Null) || difference.to.contents))) return;
  const config::ArmKey* key = config::key_at(config::ArmBody::Cluster, difference.pointer);
  const std::string path = key != nullptr ? key->path_from("spec") : "spec";
  const bool is_switch = difference.from.is(hcl::Kind::Bool) || (key != nullptr && key->is_switch());
  if (!known->turn_off_remedy.empty() && is_switch && is_unset(difference.to)) {
    refusals.add(*cluster.after, "fixed-setting", path,
                 fmt::format("AKS cannot turn {} off again", difference.argument),
                 "keep the old value, or " + std::string(config::second_cluster));
  } else if (!cluster.is_azurerm() && known->way == config::Way::Refuse &&
             (!difference.to.is(hcl::Kind::Text) ||
              !core::equals_ignoring_case(difference.from.text, difference.to.text))) {
    refusals.add(*cluster.after, "fixed-setting", path,
                 fmt::format("AKS cannot change {} of a running cluster", difference.argument),
                 "keep the old value, or " + std::string(config::second_cluster));
  }
}

bool keeps_its_id(const ClusterPair& cluster) {
  return std::ranges::none_of(cluster.differences, [](const Difference& each) {
    return std::ranges::contains(config::words("name", "resource_group_name", "parent_id"), each.argument);
  });
}

}  // namespace

void check_cluster_change(const ClusterPair& cluster, rules::Date today, Refusals& refusals) {
  if (cluster.after == nullptr) return;
  if (cluster.planned.action == convert::Action::CreateThenDelete && keeps_its_id(cluster))
    refusals.add(*cluster.after, "name-taken", "metadata.name",
                 "with create_before_destroy, the new cluster needs the name that the old cluster still has",
                 "give the new cluster another name");
  if (!cluster.stays()) return;
  if (const std::optional<Upgrade> upgrade = cluster.upgrade()) check_upgrade(cluster, *upgrade, today, refusals);
  for (const PoolPair& pool : cluster.pools) check_pool_version(cluster, pool, refusals);
  if (!cluster.is_updated()) return;
  for (const Difference& each : cluster.differences) {
    check_setting(cluster, each, refusals);
    if (each.argument == "upgrade_override" && is_unset(each.to))
      refusals.add(*cluster.after, "provider-refusal", "spec", "azurerm refuses to remove upgrade_override",
                   "keep the block, with force_upgrade_enabled = false");
  }
}

}  // namespace azkctl::review
