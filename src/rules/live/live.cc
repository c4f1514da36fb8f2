#include "rules/live/live.h"

#include <fmt/format.h>

#include "rules/live/live_review.h"
#include "rules/network/addresses.h"
#include "rules/review.h"

namespace azkctl::rules {

void report_unread(Review& review, const std::string& path, std::string_view what, const Error& error) {
  review.add("unread-fact", path, fmt::format("not checked: {}", what), {}, error.message);
}

std::vector<core::Diagnostic> check_live(std::span<const config::Cluster> clusters, const ByName<Facts>& facts,
                                         const catalog::Catalog& catalog) {
  Context context{.catalog = catalog, .neighbours = Neighbours(clusters)};
  std::vector<core::Diagnostic> findings;
  for (const config::Cluster& cluster : clusters) {
    const auto own = facts.find(cluster.name);
    if (own == facts.end()) continue;
    Review review(cluster, context);
    if (own->second.cluster) {
      check_subscription(review, own->second);
      check_existing_network(review, own->second);
      check_admittance(review, own->second);
      check_room_for_overlaps(review, *own->second.cluster);
    } else {
      report_unread(review, "metadata.name", "all live rules, because the running cluster could not be read",
                    own->second.cluster.error());
    }
    findings.append_range(std::move(review).findings());
  }
  config::sort_and_limit(findings);
  return findings;
}

}  // namespace azkctl::rules
