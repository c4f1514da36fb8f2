// Rules for the operating systems of AKS's pools.
#include "rules/lifecycle/os_skus.h"

#include <array>

#include <fmt/format.h>

#include "rules/lifecycle/lifecycle.h"
#include "rules/suitability.h"

namespace azkctl::rules {
namespace {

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

const OsSku* find_os_sku(std::string_view name) {
  const auto* const found =
      std::ranges::find_if(os_skus, [&](const OsSku& each) { return core::equals_ignoring_case(each.name, name); });
  return found == os_skus.end() ? nullptr : found;
}

bool has_fips(const Machines& pool) { return pool.pool->fips == true; }

Remedy use_fips(const Machines& pool) { return has_fips(pool) ? Remedy{} : use(pool.at("fips"), "true"); }

std::optional<core::Version> version_of(const Review& review, const Machines& pool) {
  return pool.pool->kubernetes_version ? pool.pool->kubernetes_version : review.cluster.kubernetes_version;
}

bool has_sound_version(const Review& review, const Machines& pool) {
  return review.is_sound(pool.at("kubernetesVersion")) && review.is_sound("spec.kubernetesVersion");
}

// The release that an osSku without a number comes to, by the same page. Empty for a current or unknown one.
std::string_view implied_os(const Review& review, const Machines& pool) {
  const std::string written = core::lower(pool.pool->os_sku.value_or(pool.windows ? "" : "ubuntu"));
  const int minor = version_of(review, pool).value_or(core::Version{1, 9999}).minor;
  if (written.empty()) return minor < 36 ? "Windows2022" : "";
  if (written == "azurelinux") return minor < 32 ? "AzureLinux2" : "";
  if (written != "ubuntu") return {};
  // Only a running pool names its image, and FIPS and confidential ones may be older than the default.
  if (core::text_at(*pool.arm, "/properties/nodeImageVersion").contains("-2004")) return "Ubuntu2004";
  return minor < 35 ? "Ubuntu2204" : "";
}

// The same page says that Ubuntu 24.04 has no FIPS image.
Remedy use_os_sku(const Review& review, const Machines& pool, std::string_view name) {
  const OsSku& sku = *find_os_sku(name == "Ubuntu2404" && has_fips(pool) ? "AzureLinux" : name);
  if (const auto version = version_of(review, pool); version && !sku.runs(version->minor))
    return advise(fmt::format("upgrade to Kubernetes 1.{}, and write osSku: {}", sku.first_minor, sku.name));
  return both(use(pool.at("osSku"), std::string(sku.name)), sku.is_windows() ? use_fips(pool) : Remedy{});
}

void check_os_sku(Review& review, const Machines& pool) {
  const std::string path = pool.at("osSku");
  const std::string& name = *pool.pool->os_sku;
  const auto version = version_of(review, pool);
  const OsSku* sku = find_os_sku(name);
  if (sku == nullptr) {
    if (catalog::retirement_of(catalog::Subject::OsSku, name) != nullptr) return;
    review.add("unknown-os-sku", path, fmt::format("not checked: this release knows no osSku '{}'", name),
               {advise("the usual values are Ubuntu, AzureLinux and Windows2025")});
  } else if (review.is_sound(pool.at("os")) && sku->is_windows() != pool.windows) {
    review.add("os-sku", path,
               fmt::format("{} cannot be used with os: {}", sku->name, pool.windows ? "Windows" : "Linux"),
               {drop(path), advise(fmt::format("write os: {}", pool.windows ? "Linux" : "Windows"))});
  } else if (version && !sku->runs(version->minor)) {
    const bool too_old = version->minor < sku->first_minor;
    const std::string_view same_maker = sku->is_windows()                ? "Windows2025"
                                        : sku->name.starts_with("Azure") ? "AzureLinux"
                                                                         : "Ubuntu";
    review.add("os-sku", path,
               fmt::format("{} is offered {} Kubernetes 1.{}, and this pool runs {}", sku->name,
                           too_old ? "from" : "up to", too_old ? sku->first_minor : sku->last_minor, *version),
               {use_os_sku(review, pool, same_maker), drop(path)});
  } else if (sku->name == "Windows2025" && !has_fips(pool)) {
    review.add("windows-2025-fips", path, "Windows2025 needs a FIPS image", {use_fips(pool)});
  }
}

void check_windows_generation(Review& review, const Machines& pool) {
  if (!pool.size || pool.size->generation1 || !may_need_generation1(review, pool) ||
      !review.is_sound(pool, {"vmSize", "osSku", "os"}))
    return;
  const std::string os = pool.pool->os_sku.value_or(std::string(implied_os(review, pool)));
  const std::string fact = fmt::format("{} boots only generation 2 images", pool.size->name);
  review.add(os.empty() ? "windows-default-generation" : "windows-generation", pool.at("vmSize"),
             os.empty() ? fact + ", and before Kubernetes 1.36 AKS's default Windows is of generation 1"
                        : fmt::format("{}, and AKS's image of {} is of generation 1", fact, os),
             {use_other_size(review, pool), use_os_sku(review, pool, "Windows2025")});
}

}  // namespace

bool may_need_generation1(const Review& review, const Machines& machines) {
  if (!machines.windows) return false;
  const std::string written = core::lower(machines.pool->os_sku.value_or(""));
  if (!written.empty()) return written == "windows2019" || written == "windows2022";
  return !version_of(review, machines) || !implied_os(review, machines).empty();
}

void check_os_skus(Review& review) {
  for (const Machines& each : review.machines) {
    if (each.pool == nullptr || !has_sound_version(review, each)) continue;
    if (each.pool->os_sku) check_os_sku(review, each);
    check_windows_generation(review, each);
  }
}

void check_retiring_os(Review& review, const Machines& pool) {
  if (!review.is_sound(pool, {"os", "osSku"}) || !has_sound_version(review, pool)) return;
  const std::string_view implied = implied_os(review, pool);
  const catalog::Retirement* os = catalog::retirement_of(
      catalog::Subject::OsSku, implied.empty() ? pool.pool->os_sku.value_or("") : std::string(implied));
  if (os == nullptr) return;
  // If the minor's support ends first, the upgrade that follows also brings a newer operating system.
  if (const auto version = version_of(review, pool); version && !implied.empty()) {
    const catalog::LastDay* support = support_of(review.cluster, *version);
    if (support == nullptr || support->text <= os->ends.text) return;
  }
  const Date today = review.context.today;
  review.retiring.push_back(os);
  review.add(os->refused ? "removed-os-sku" : "retired-os-sku", pool.at("osSku"),
             fmt::format("AKS's support for {} {}, and its images {} {}", os->name, ending(os->ends, today),
                         os->later.is_before(today) ? "were removed" : "are removed", os->later.when()),
             {use_os_sku(review, pool, os->successor)});
}

}  // namespace azkctl::rules
