#include "rules/aks_features.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "config/autoscaler_profile.h"
#include "rules/review.h"
#include "rules/rule_book.h"

namespace azkctl::rules {
namespace {

void check_schedule(Review& review, const std::string& path, const config::Window& window, bool is_weekly_only) {
  const config::Cadence& cadence = config::cadence_of(window);
  const auto refuse = [&](const char* key, std::string message, const std::vector<Remedy>& remedies) {
    review.add("maintenance-window", fmt::format("{}.{}", path, key), std::move(message), remedies);
  };
  if (window.day_of_month && (window.day || window.week)) {
    refuse("dayOfMonth", "a window can have dayOfMonth, or day and week, but not both", {drop(path + ".dayOfMonth")});
  } else if (window.week && !window.day) {
    refuse("week", "week needs a day", {use(path + ".day", "Sunday")});
  } else if (is_weekly_only && cadence.unit != "week") {
    refuse("day",
           fmt::format("the window for AKS's releases must be weekly, and this window is {}",
                       cadence.unit == "day" ? "daily" : "monthly"),
           {advise("write a day, and neither week nor dayOfMonth")});
  } else if (window.every > cadence.longest) {
    refuse("every", fmt::format("a window must repeat at least every {} {}s", cadence.longest, cadence.unit),
           {use(path + ".every", cadence.longest)});
  }
}

void check_windows(Review& review, const config::Aks& aks) {
  const config::AksFeatures& features = aks.features;
  for (const config::WindowKind& kind : config::window_kinds) {
    const std::optional<config::Window>& window = features.maintenance.*kind.member;
    const std::string path = aks_path(fmt::format("maintenance.{}", kind.key));
    if (!window || !review.is_sound(path)) continue;
    check_schedule(review, path, *window, kind.key == "releases");
    for (std::size_t i = 0; i < window->except.size(); ++i) {
      const auto& [from, to] = window->except[i];
      const std::string span = config::item_path(path + ".except", i);
      if (to < from) {
        review.add("maintenance-window", span + ".to",
                   fmt::format("the exception ends on {}, before it begins on {}", to, from),
                   {both(use(span + ".from", to), use(span + ".to", from))});
      }
    }
  }
  const auto warn_of_idle = [&](std::string_view key, std::string_view channel, std::string_view better) {
    const std::string path = aks_path(fmt::format("maintenance.{}", key));
    if (!review.is_sound(path) || !review.is_sound(aks_path(channel))) return;
    review.add("idle-window", path, fmt::format("with this {}, AKS does nothing in this window", channel),
               {use(aks_path(channel), std::string(better)), drop(path)});
  };
  using enum config::NodeOsChannel;
  if (features.maintenance.node_os && (features.node_os_channel == None || features.node_os_channel == Unmanaged))
    warn_of_idle("nodeOs", "nodeOsChannel", "NodeImage");
  if (features.maintenance.upgrades && aks.upgrade_channel == config::UpgradeChannel::None)
    warn_of_idle("upgrades", "upgradeChannel", "Patch");
}

void check_os_channel(Review& review, const config::Aks& aks) {
  const config::NodeOsChannel channel = aks.features.node_os_channel.value_or(config::NodeOsChannel::NodeImage);
  if (aks.upgrade_channel != config::UpgradeChannel::NodeImage || channel == config::NodeOsChannel::NodeImage) return;
  review.add("node-os-channel", aks_path("nodeOsChannel"),
             fmt::format("with upgradeChannel: NodeImage, the nodes' OS channel cannot be {}", channel),
             {use(aks_path("upgradeChannel"), "Patch"), drop(aks_path("nodeOsChannel"))});
}

void check_logs(Review& review, const config::Monitoring& monitoring) {
  static const std::vector<std::string> known{"kube-apiserver",           "kube-audit",
                                              "kube-audit-admin",         "kube-controller-manager",
                                              "kube-scheduler",           "cluster-autoscaler",
                                              "cloud-controller-manager", "guard",
                                              "csi-azuredisk-controller", "csi-azurefile-controller",
                                              "csi-snapshot-controller"};
  const std::string path = aks_path("monitoring");
  if (!monitoring.container_insights && monitoring.logs.empty() && review.is_sound(path)) {
    review.add("idle-setting", path, "without Container Insights and logs, nothing is sent to the workspace",
               {drop(path + ".containerInsights"), drop(path)});
  }
  std::set<std::string> seen;
  for (std::size_t i = 0; i < monitoring.logs.size(); ++i) {
    const std::string& log = monitoring.logs[i];
    const std::string item = config::item_path(path + ".logs", i);
    if (!seen.insert(log).second) {
      review.add("log-category", item, fmt::format("{} is listed twice", log), {drop(item)});
    } else if (!std::ranges::contains(known, log)) {
      const std::optional<std::string> meant = core::nearest(log, known);
      review.add("log-category", item, fmt::format("this release knows no log category '{}'", log),
                 {meant ? use(item, *meant) : advise("use one of " + core::join(known, ", "))});
    }
  }
}

void check_app_routing(Review& review, const config::AppRouting& routing) {
  const std::string path = aks_path("appRouting");
  if (!review.is_sound(path + ".dnsZones")) return;
  if (routing.dns_zones.size() > 5) {
    review.add("dns-zones", path + ".dnsZones",
               fmt::format("app routing takes up to 5 zones, not {}", routing.dns_zones.size()),
               {advise("list their parent zones, or fewer zones")});
  }
  std::map<bool, ResourceId> groups;
  for (std::size_t i = 0; i < routing.dns_zones.size(); ++i) {
    const ResourceId zone(routing.dns_zones[i]);
    const bool is_private = zone.is_a(types::private_dns_zone);
    const ResourceId& group = groups.try_emplace(is_private, zone.group()).first->second;
    if (group == zone.group()) continue;
    review.add("dns-zones", config::item_path(path + ".dnsZones", i),
               fmt::format("all {} zones must be in one resource group, and the first zone is in {}",
                           is_private ? "private" : "public", group.name()),
               {advise("move this zone to that group")});
  }
}

void check_autoscaler_value(Review& review, const config::AutoscalerSetting& setting, const std::string& value) {
  using enum config::AutoscalerSetting::Form;
  const std::string path = aks_path(fmt::format("autoscaler.{}", setting.key));
  if (setting.form == Fraction) {
    if (const double share = core::parse_number(value).value_or(0); share < 0 || share > 1) {
      review.add("autoscaler-value", path, fmt::format("{} must be a share from 0 to 1, not {}", setting.key, value),
                 {use(path, share > 1 && share <= 100 ? fmt::to_string(share / 100) : std::string(setting.usual))});
    }
    return;
  }
  if ((setting.form != Seconds && setting.form != Minutes) || value.back() == setting.usual.back()) return;
  const std::int64_t seconds =
      core::parse_integer(value.substr(0, value.size() - 1)).value_or(0) * (value.back() == 'h'   ? 3600
                                                                            : value.back() == 'm' ? 60
                                                                                                  : 1);
  review.add(
      "autoscaler-value", path,
      fmt::format("AKS takes {} only in {}", setting.key, setting.form == Seconds ? "seconds" : "minutes"),
      {use(path, setting.form == Seconds ? fmt::format("{}s", seconds) : fmt::format("{}m", (seconds + 59) / 60))});
}

void check_autoscaler_profile(Review& review, const config::TextMap& profile) {
  if (profile.empty()) return;
  for (const config::AutoscalerSetting& setting : config::autoscaler_settings()) {
    if (const auto found = profile.find(std::string(setting.key)); found != profile.end())
      check_autoscaler_value(review, setting, found->second);
  }
  const auto scales = [](const config::NodePool& pool) { return pool.autoscale.has_value(); };
  if (review.is_sound("spec.nodePools") && std::ranges::none_of(review.cluster.node_pools, scales)) {
    review.add("idle-setting", aks_path("autoscaler"),
               "no pool has autoscale, so the autoscaler's profile does nothing", {drop(aks_path("autoscaler"))});
  }
}

bool is_reimaged_at_any_hour(const config::Cluster& cluster) {
  const config::Aks& aks = cluster.control_plane.aks;
  const std::string window = aks_path("maintenance.nodeOs");
  return cluster.plane == config::Plane::Aks && !aks.features.node_os_channel && !aks.features.maintenance.node_os &&
         !cluster.source.is_broken(aks_path("nodeOsChannel")) && !cluster.source.is_broken(window) &&
         !waives(cluster, "reimage-any-hour") && !cluster.source.excuses("reimage-any-hour", window);
}

}  // namespace

void check_features(Review& review) {
  if (!review.on_aks) return;
  const config::Aks& aks = review.cluster.control_plane.aks;
  check_os_channel(review, aks);
  check_windows(review, aks);
  if (aks.features.monitoring) check_logs(review, *aks.features.monitoring);
  if (aks.features.app_routing) check_app_routing(review, *aks.features.app_routing);
  check_autoscaler_profile(review, aks.features.autoscaler);
}

// One note serves all the clusters of a file.
std::vector<core::Diagnostic> advice(const config::File& file, const config::Chooser& is_chosen) {
  std::vector<const config::Cluster*> exposed;
  for (const config::Cluster& cluster : file.clusters) {
    if (is_chosen(cluster) && is_reimaged_at_any_hour(cluster)) exposed.push_back(&cluster);
  }
  if (exposed.empty()) return {};
  const std::string others = fmt::format(", here and in {}", core::counted(std::ssize(exposed) - 1, "more cluster"));
  core::Diagnostic note = exposed[0]->source.diagnose(
      "reimage-any-hour", aks_path("maintenance.nodeOs"),
      fmt::format("by default AKS reimages the nodes about weekly, at any hour{}", exposed.size() > 1 ? others : ""),
      "choose the hours with controlPlane.aks.maintenance.nodeOs: {day: Sunday, start: \"02:00\"}");
  note.severity = core::Severity::Note;
  return {note};
}

}  // namespace azkctl::rules
