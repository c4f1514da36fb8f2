// What `terraform apply` would do to AKS. Pure: it goes by the plan, and by what the provider and Azure are known to
// do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "convert/in_place/in_place.h"
#include "convert/terraform/shown.h"
#include "engine/effect.h"
#include "fit/rehearsal/move.h"
#include "fit/rehearsal/rehearse.h"
#include "ops/cost_change.h"
#include "rules/check.h"

namespace azkctl::review {

// Why nodes go: an argument that changes, or else Terraform's own reason.
struct Cause {
  std::string what;
  std::string from;  // Both are empty unless they are short and no secret.
  std::string to;
};

// If several apply to a pool, the last in this list is reported.
enum class PoolAction {
  Keep,
  Update,  // No node comes or goes.
  Create,
  ScaleUp,
  ScaleDown,
  Reimage,
  Rotate,  // By the provider, through a temporary pool. To Terraform it is an update in place.
  Replace,
  Delete
};
std::string_view format_as(PoolAction action);

struct PoolChange {
  std::string address;
  std::string name;
  std::string former_name;  // If it is renamed.
  PoolAction action = PoolAction::Keep;
  int nodes_before = 0;
  int nodes_after = 0;
  bool is_counted = true;  // Otherwise those two are sensitive or not known, and are not to be shown.
  bool is_drained = false;
  bool is_certain = true;      // Otherwise it depends on a value that is known only after apply.
  bool is_refused = false;     // An error comes before any node is touched.
  bool creates_first = false;  // A replacement's new pool comes before the old one goes.
  std::string temporary_name;
  std::vector<Cause> causes;

  // Those that are reimaged or deleted.
  int nodes_disrupted() const;
};

enum class ClusterAction { Keep, Update, Create, Replace, Delete };
std::string_view format_as(ClusterAction action);

struct Upgrade {
  core::Version from;
  core::Version to;
};

struct ClusterChange {
  std::string address;
  std::string name;           // Empty if it is not known.
  bool is_elsewhere = false;  // The plan has only some of its pools.
  ClusterAction action = ClusterAction::Keep;
  std::vector<Cause> causes;       // Of a replacement or a deletion.
  std::optional<Upgrade> upgrade;  // Of the control plane.
  std::vector<PoolChange> pools;   // Those that change.

  // For a rehearsal. The clusters are none where there is nothing to play.
  ResourceId id;
  std::optional<config::Cluster> before;
  std::optional<config::Cluster> after;
  rehearsal::Moves moves;

  // Whether the plan shows enough of its nodes for `fit` to place pods on them.
  bool shows_its_nodes(const catalog::Catalog& catalog) const;
  bool is_lost() const { return action == ClusterAction::Replace || action == ClusterAction::Delete; }
};

// What the changes do to workloads.
struct Workloads {
  std::vector<rehearsal::Finding> findings;
  engine::Effects removed_apis;
  bool is_complete = true;  // Otherwise some change could not be played.

  std::int64_t outages() const;
};

struct Review {
  std::vector<ClusterChange> clusters;  // Those that change, or whose pools do.
  std::vector<core::Diagnostic> diagnostics;
  ops::CostChange cost;
  std::optional<Workloads> workloads;  // If any were given.
  std::vector<std::string> unchecked;

  bool fails() const;
};

// A plan, with its two sides as clusters.
struct Plan {
  const convert::Shown& shown;
  const convert::InPlace& before;
  const convert::InPlace& after;
};

Review review_plan(const Plan& plan, const catalog::Catalog& catalog, rules::Date today);

// Plays the cluster's moves on the scene, which has it as it is before them, and adds what that finds.
void rehearse_change(Review& review, const ClusterChange& change, rehearsal::Scene scene,
                     const catalog::Catalog& catalog);

}  // namespace azkctl::review
