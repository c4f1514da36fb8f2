// The end of support for a Kubernetes minor: AKS's, with or without long-term support, or upstream's.
#include <fmt/format.h>

#include "bootstrap/kubeadm.h"
#include "config/defaults.h"
#include "rules/lifecycle/lifecycle.h"

namespace azkctl::rules {
namespace {

using catalog::Retirement;

constexpr auto plane_version_path = "spec.kubernetesVersion";

Remedy use_long_term_plan() { return use("spec.controlPlane.aks.longTermSupport", "true"); }

bool is_long_term(const config::Cluster& cluster) {
  const config::Aks& aks = cluster.control_plane.aks;
  return cluster.plane == config::Plane::Aks && aks.tier == config::Tier::Premium && aks.long_term_support == true;
}

catalog::Subject calendar_of(const config::Cluster& cluster) {
  return cluster.plane == config::Plane::Aks ? catalog::Subject::AksVersion : catalog::Subject::UpstreamVersion;
}

const Retirement* row_of(const config::Cluster& cluster, const core::Version& version) {
  return catalog::retirement_of(calendar_of(cluster), fmt::format("{}.{}", version.major, version.minor));
}

core::Version minor_of(const Retirement& row) { return core::parse_version(row.keys.front()).value(); }

const catalog::LastDay& end_for(const config::Cluster& cluster, const Retirement& row) {
  return is_long_term(cluster) ? row.later : row.ends;
}

// The oldest minor that outlasts the horizon, if the control plane can run it.
Remedy use_supported_minor(const Review& review, const core::Version& version, const std::string& path, Date horizon) {
  const config::Cluster& cluster = review.cluster;
  const auto& hosted = cluster.control_plane.hosted;
  for (const Retirement& row : catalog::retirements(calendar_of(cluster))) {
    const core::Version next = minor_of(row);
    if (end_for(cluster, row).is_before(horizon)) continue;
    if (hosted && next > config::newest_tenant(hosted->operator_kind))
      return advise(fmt::format("upgrade azkctl, and then Kubernetes; this release's {} runs no supported version",
                                hosted->operator_kind));
    return use(
        path, fmt::format("\"{}\"", next),
        fmt::format("supported until {}{}", end_for(cluster, row).text,
                    next.minor > version.minor + 1 ? "; a running cluster is upgraded one minor at a time" : ""));
  }
  return advise("upgrade azkctl, and then Kubernetes; this release knows no later supported version");
}

// Returns whether it reported the version.
bool check_minor(Review& review, const core::Version& version, const std::string& path, Date horizon) {
  const config::Cluster& cluster = review.cluster;
  const auto calendar = catalog::retirements(calendar_of(cluster));
  if (!review.is_sound(path) || (!review.on_aks && version < bootstrap::oldest_kubernetes)) return false;
  if (version.major != 1 || version.minor > minor_of(calendar.back()).minor) {
    if (review.on_aks) {
      review.add("unknown-version", path, fmt::format("not checked: this release knows no Kubernetes {}", version),
                 {advise("`azkctl check --live` asks Azure what it offers")});
    }
    return review.on_aks;
  }
  const Retirement* row = row_of(cluster, version);
  const catalog::LastDay& end = end_for(cluster, row != nullptr ? *row : calendar.front());
  if (!end.is_before(horizon)) return false;

  const std::string_view kind = !review.on_aks          ? "upstream"
                                : is_long_term(cluster) ? "AKS's long-term"
                                                        : "AKS's community";
  const std::string message =
      fmt::format("{} support for Kubernetes 1.{} {}", kind, version.minor,
                  row != nullptr ? ending(end, review.context.today) : fmt::format("ended before {}", end.text));
  const Remedy upgrade = use_supported_minor(review, version, path, horizon);
  if (!review.on_aks || row == nullptr || row->later.is_before(horizon)) {
    review.add("end-of-life", path, message, {upgrade});
  } else if (cluster.control_plane.aks.tier == config::Tier::Premium) {
    review.add("long-term-support", path,
               fmt::format("{}; until {} it needs the long-term support plan as well as the Premium tier", message,
                           row->later.text),
               {use_long_term_plan(), upgrade});
  } else {
    review.add("end-of-life", path, message,
               {upgrade, both(use("spec.controlPlane.aks.tier", config::Tier::Premium), use_long_term_plan())},
               fmt::format("long-term support lasts until {}", row->later.text));
  }
  return true;
}

}  // namespace

const catalog::LastDay* support_of(const config::Cluster& cluster, const core::Version& version) {
  const Retirement* row = row_of(cluster, version);
  return row != nullptr ? &end_for(cluster, *row) : nullptr;
}

// A pool cannot be newer than its control plane, so the control plane's version is reported first.
void check_support(Review& review, Date horizon) {
  const auto& plane = review.cluster.kubernetes_version;
  if (plane && check_minor(review, *plane, plane_version_path, horizon)) return;
  for (const Machines& each : review.machines) {
    if (each.pool != nullptr && each.pool->kubernetes_version)
      check_minor(review, *each.pool->kubernetes_version, each.at("kubernetesVersion"), horizon);
  }
}

}  // namespace azkctl::rules
