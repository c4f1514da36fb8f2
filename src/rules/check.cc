#include "rules/check.h"

#include <ranges>

#include <fmt/format.h>

#include "rules/aks_features.h"
#include "rules/lifecycle/lifecycle.h"
#include "rules/lifecycle/os_skus.h"
#include "rules/review.h"
#include "rules/rule_book.h"

namespace azkctl::rules {
namespace {

void check_waivers(Review& review) {
  for (std::size_t i = 0; i < review.cluster.waive.size(); ++i) {
    const std::string& id = review.cluster.waive[i];
    const std::string path = config::item_path("spec.waive", i);
    const Rule* rule = find_rule(id);
    if (rule == nullptr) {
      const auto meant = review.context.guesses_left-- > 0 ? nearest_rule(id) : std::nullopt;
      review.add("waiver", path, fmt::format("there is no rule '{}' to waive", id),
                 {meant ? use(path, *meant) : advise("`azkctl explain` lists the rules")});
    } else if (!rule->can_be_waived()) {
      review.add("waiver", path, fmt::format("{} cannot be waived: a file that breaks this rule cannot be read", id),
                 {drop(path)});
    }
  }
}

std::vector<core::Diagnostic> review_offline(const config::Cluster& cluster, Context& context) {
  // Nearly every rule depends on who runs the control plane.
  if (cluster.source.is_lost("spec.controlPlane")) return {};
  Review review(cluster, context);
  for (const auto rules : {check_waivers,       check_names,         check_labels,
                           check_versions,      check_plugins,       check_pools,
                           check_compute,       check_sizes,         check_disks,
                           check_control_plane, check_tenants,       check_ranges,
                           check_capacity,      check_spoke,         check_outbound,
                           check_access,        check_identities,    check_features,
                           check_dual_stack,    check_node_settings, check_cluster_settings,
                           check_bodies,        check_known_entries, check_overrides,
                           check_patches,       check_tags,          check_os_skus,
                           check_retirements}) {
    rules(review);
  }
  return std::move(review).findings();
}

}  // namespace

std::vector<core::Diagnostic> check(const config::File& file, const catalog::Catalog& catalog, Date today,
                                    const config::Chooser& is_chosen) {
  std::vector<core::Diagnostic> all = file.diagnostics;
  Context context{catalog, today, Neighbours(file.clusters)};
  for (const config::Cluster& cluster : file.clusters) {
    if (all.size() > config::most_findings) break;
    // The others are reviewed too, for the names that they take.
    std::vector<core::Diagnostic> found = review_offline(cluster, context);
    if (is_chosen(cluster)) all.append_range(std::views::as_rvalue(found));
  }
  config::sort_and_limit(all);
  return all;
}

}  // namespace azkctl::rules
