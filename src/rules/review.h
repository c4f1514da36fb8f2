// One cluster under review: what the rules read, and where their findings go.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/retirements.h"
#include "rules/check.h"
#include "rules/live/facts.h"
#include "rules/machines.h"
#include "rules/neighbours.h"
#include "rules/remedy.h"

namespace azkctl::rules {

// The path of a key below `controlPlane.aks`.
inline std::string aks_path(std::string_view key) { return "spec.controlPlane.aks." + std::string(key); }

// What the reviews of one file share.
struct Context {
  const catalog::Catalog& catalog;
  Date today;
  Neighbours neighbours;

  std::map<std::string, std::vector<catalog::Listing>> cheapest_first;  // By region, once asked for.
  int guesses_left = 100;            // A guess at a misspelt name compares it with every known one.
  ByName<std::int64_t> vcpus_drawn;  // By subscription, region and quota: what earlier clusters are to add.
};

class Review {
 public:
  Review(const config::Cluster& reviewed, Context& shared);

  const config::Cluster& cluster;
  Context& context;
  const bool on_aks;
  const std::optional<catalog::Region> region;
  const std::vector<Machines> machines;

  // By path. Later suggestions keep clear of these, so that all can be taken together.
  std::map<std::string, core::Cidr> suggested_ranges;

  std::vector<const catalog::Retirement*> retiring;  // The retirements that affect it, except its version's.

  // Reports with the rule's severity, unless the rule is waived, or what is at `path` or in a remedy could not be read.
  void add(std::string_view rule, const std::string& path, std::string message, const std::vector<Remedy>& remedies,
           std::string note = {});

  // Whether a rule may build on these values: neither the decoder nor an earlier rule has an error at, in or around
  // them. This is what keeps one mistake to one finding.
  bool is_sound(std::string_view path) const;
  bool is_sound(const Machines& each, std::initializer_list<std::string_view> keys) const;

  bool has_sound_count(const Machines& each) const { return is_sound(each, {"count", "autoscale"}); }

  // The path if it is written, else `otherwise`.
  std::string written_or(const std::string& path, const std::string& otherwise) const;

  std::vector<core::Diagnostic> findings() && { return std::move(findings_); }

 private:
  config::PathSet refuted_;
  std::vector<core::Diagnostic> findings_;
};

// The offline rules, a file each. Those that check single values come before those that build on them.
void check_names(Review& review);
void check_labels(Review& review);
void check_versions(Review& review);
void check_plugins(Review& review);
void check_pools(Review& review);
void check_sizes(Review& review);
void check_disks(Review& review);
void check_compute(Review& review);
void check_control_plane(Review& review);
void check_tenants(Review& review);
void check_ranges(Review& review);
void check_capacity(Review& review);
void check_spoke(Review& review);
void check_outbound(Review& review);
void check_access(Review& review);
void check_dual_stack(Review& review);
void check_node_settings(Review& review);
void check_cluster_settings(Review& review);
void check_bodies(Review& review);
void check_known_entries(Review& review);
void check_overrides(Review& review);
void check_patches(Review& review);
void check_tags(Review& review);

void check_identities(Review& review);
void check_admittance(Review& review, const Facts& facts);

}  // namespace azkctl::rules
