// Rules for the Kubernetes versions that go together. Those for their support are in lifecycle/.
#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

constexpr auto version_path = "spec.kubernetesVersion";

Remedy use_version(const std::string& path, const core::Version& version) {
  return use(path, fmt::format("\"{}\"", version));
}

void check_mirror(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const core::Version version = config::kubeadm_version(cluster);
  if (!cluster.kubernetes_version && cluster.mirrors.packages && review.is_sound(version_path) &&
      review.is_sound("spec.mirrors")) {
    review.add("mirror-version", "spec.mirrors.packages",
               fmt::format("a new cluster gets Kubernetes {}, which this mirror may lack", version),
               {use_version(version_path, version), advise("write another version that the mirror has")});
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
    review.add("version-skew", path,
               fmt::format("the pool's version {} is behind the control plane's {} by more than {} minor versions", own,
                           plane, widest),
               {use_version(path, {plane.major, std::max(0, plane.minor - widest)}), drop(path)});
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
  if (!review.on_aks) check_mirror(review);
  if (plane && hosted) check_ceiling(review, *plane, *hosted);
  for (const Machines& each : review.machines) {
    if (each.pool == nullptr) continue;
    const auto& own = each.pool->kubernetes_version;
    if (own && plane && review.is_sound(version_path)) check_skew(review, each, *own, *plane);
  }
}

}  // namespace azkctl::rules
