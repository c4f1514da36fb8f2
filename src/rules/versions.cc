// Rules for Kubernetes versions and the operating systems that go with them.
#include <array>

#include <fmt/format.h>

#include "bootstrap/kubeadm.h"
#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

struct Support {
  int minor;
  std::chrono::year_month last_month;
};

// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
constexpr auto community_support = [] {
  using namespace std::chrono;
  return std::to_array<Support>({{32, 2026y / March},
                                 {33, 2026y / July},
                                 {34, 2026y / November},
                                 {35, 2027y / March},
                                 {36, 2027y / June},
                                 {37, 2027y / October}});
}();

// https://kubernetes.io/releases/patch-releases. A minor gets patches for 14 months, and one comes every four.
std::chrono::year_month last_month_upstream(int minor) {
  using namespace std::chrono;
  return 2026y / October + months(4 * (minor - 34));
}

struct OsSku {
  std::string_view name;
  int first_minor = 0;
  int last_minor = 9999;

  bool is_windows() const { return name.starts_with("Windows"); }
  bool runs(int minor) const { return minor >= first_minor && minor <= last_minor; }
};

// https://learn.microsoft.com/azure/aks/upgrade-os-version
constexpr auto os_skus = std::to_array<OsSku>({{"Ubuntu"},
                                               {"AzureLinux"},
                                               {"Ubuntu2204", 25, 36},
                                               {"Ubuntu2404", 32, 38},
                                               {"AzureLinux3", 28, 36},
                                               {"AzureContainerLinux", 34},
                                               {"Windows2019", 0, 32},
                                               {"Windows2022", 0, 36},
                                               {"Windows2025", 32}});

constexpr auto version_path = "spec.kubernetesVersion";

Remedy use_version(const std::string& path, const core::Version& version) {
  return use(path, fmt::format("\"{}\"", version));
}

void check_support(Review& review, const core::Version& version, const std::string& path) {
  if (version.major != 1 || version.minor > community_support.back().minor) {
    review.add("unknown-version", path, fmt::format("not checked: this release knows no Kubernetes {}", version),
               {advise("`azkctl check --live` asks Azure what it offers")});
    return;
  }
  const auto now = review.context.today.year() / review.context.today.month();
  const auto* const oldest =
      std::ranges::find_if(community_support, [&](Support each) { return each.last_month >= now; });
  const bool any_left = oldest != community_support.end();
  if (any_left && version.minor >= oldest->minor) return;

  const config::Aks& aks = review.cluster.control_plane.aks;
  const bool long_term =
      core::equals_ignoring_case(core::text_at(*aks.arm, "/properties/supportPlan"), "AKSLongTermSupport");
  const Remedy plan = use("spec.controlPlane.aks.arm.properties.supportPlan", "AKSLongTermSupport",
                          "under controlPlane.aks.arm.properties");
  if (aks.tier != config::Tier::Premium) {
    review.add("end-of-life", path,
               fmt::format("Kubernetes 1.{} is past its scheduled end of community support on AKS", version.minor),
               {any_left && path == version_path ? use_version(path, {1, oldest->minor}) : advise("upgrade"),
                both(use("spec.controlPlane.aks.tier", config::Tier::Premium), plan)});
  } else if (!long_term) {
    review.add(
        "long-term-support", path,
        fmt::format("Kubernetes 1.{} needs the long-term support plan as well as the Premium tier", version.minor),
        {plan});
  }
}

void check_upstream_support(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const core::Version version = config::kubeadm_version(cluster);
  if (!cluster.kubernetes_version && cluster.mirrors.packages && review.is_sound(version_path) &&
      review.is_sound("spec.mirrors")) {
    review.add("mirror-version", "spec.mirrors.packages",
               fmt::format("a new cluster gets Kubernetes {}, which this mirror may lack", version),
               {use_version(version_path, version), advise("write another that it has")});
  }
  if (cluster.kubernetes_version && version.major == 1 && version >= bootstrap::oldest_kubernetes &&
      last_month_upstream(version.minor) < review.context.today.year() / review.context.today.month()) {
    review.add("end-of-life", version_path, fmt::format("Kubernetes 1.{} no longer gets patches", version.minor),
               {advise("upgrade; a new cluster without this line gets a minor that does")});
  }
}

void check_skew(Review& review, const Machines& pool, const core::Version& own, const core::Version& plane) {
  const std::string path = pool.at("kubernetesVersion");
  const int widest = plane.minor >= 28 ? 3 : 2;
  const bool both_patched = own.patch && plane.patch;
  if (both_patched ? own > plane : std::pair(own.major, own.minor) > std::pair(plane.major, plane.minor)) {
    review.add("version-skew", path,
               fmt::format("the pool's version {} is newer than the control plane's {}", own, plane),
               {use_version(path, plane)});
  } else if (own.major != plane.major || plane.minor - own.minor > widest) {
    review.add(
        "version-skew", path,
        fmt::format("the pool's version {} trails the control plane's {} by more than {} minors", own, plane, widest),
        {use_version(path, {plane.major, std::max(0, plane.minor - widest)}), drop(path)});
  }
}

Remedy use_fips(const Machines& pool) {
  if (core::flag_at(*pool.arm, "/properties/enableFIPS")) return {};
  return use(pool.at("arm.properties.enableFIPS"), "true", "under the pool's arm.properties");
}

// Stays with the same maker's system.
Remedy use_offered_os_sku(const Machines& pool, const OsSku& sku, int minor) {
  const std::string path = pool.at("osSku");
  if (!sku.is_windows()) return use(path, sku.name.starts_with("Azure") ? "AzureLinux" : "Ubuntu");
  return minor <= 36 ? use(path, "Windows2022") : both(use(path, "Windows2025"), use_fips(pool));
}

void check_os_sku(Review& review, const Machines& pool, const std::optional<core::Version>& version) {
  const std::string path = pool.at("osSku");
  const std::string& name = *pool.pool->os_sku;
  const auto* const sku =
      std::ranges::find_if(os_skus, [&](const OsSku& each) { return core::equals_ignoring_case(each.name, name); });
  if (sku == os_skus.end()) {
    review.add("unknown-os-sku", path, fmt::format("not checked: this release knows no osSku '{}'", name),
               {advise("the usual ones are Ubuntu, AzureLinux and Windows2022")});
  } else if (review.is_sound(pool.at("os")) && sku->is_windows() != pool.windows) {
    review.add("os-sku", path, fmt::format("{} does not go with os: {}", sku->name, pool.windows ? "Windows" : "Linux"),
               {drop(path), advise(fmt::format("write os: {}", pool.windows ? "Linux" : "Windows"))});
  } else if (version && !sku->runs(version->minor)) {
    const bool too_old = version->minor < sku->first_minor;
    review.add("os-sku", path,
               fmt::format("{} is offered {} Kubernetes 1.{}, and this pool runs {}", sku->name,
                           too_old ? "from" : "up to", too_old ? sku->first_minor : sku->last_minor, *version),
               {use_offered_os_sku(pool, *sku, version->minor), drop(path)});
  } else if (!version && sku->last_minor <= community_support.front().minor) {
    review.add("retired-os-sku", path,
               fmt::format("{} is gone from Kubernetes 1.{}, so a new cluster's default version will not take it",
                           sku->name, sku->last_minor + 1),
               {use(path, "Windows2022")});
  } else if (sku->name == "Windows2025" && !core::flag_at(*pool.arm, "/properties/enableFIPS")) {
    review.add("windows-2025-fips", path, "Windows2025 needs a FIPS image", {use_fips(pool)});
  }
}

void check_ceiling(Review& review, const core::Version& version, const config::Hosted& hosted) {
  const core::Version ceiling = config::newest_tenant(hosted.operator_kind);
  if (core::Version{version.major, version.minor} <= ceiling || !review.is_sound("spec.controlPlane.hosted.operator"))
    return;
  review.add("operator-version", version_path,
             fmt::format("{} runs tenants up to Kubernetes {}, not {}", hosted.operator_kind, ceiling, version),
             {use_version(version_path, ceiling)});
}

}  // namespace

void check_versions(Review& review) {
  const auto& plane = review.cluster.kubernetes_version;
  const auto& hosted = review.cluster.control_plane.hosted;
  if (plane && review.on_aks) check_support(review, *plane, version_path);
  if (!review.on_aks) check_upstream_support(review);
  if (plane && hosted) check_ceiling(review, *plane, *hosted);
  for (const Machines& each : review.machines) {
    if (each.pool == nullptr) continue;
    const auto& own = each.pool->kubernetes_version;
    if (own && plane && review.is_sound(version_path)) check_skew(review, each, *own, *plane);
    if (own && !plane && review.on_aks) check_support(review, *own, each.at("kubernetesVersion"));
    if (each.pool->os_sku && review.is_sound(each.at("kubernetesVersion")) && review.is_sound(version_path)) {
      check_os_sku(review, each, own ? own : plane);
    }
  }
}

}  // namespace azkctl::rules
