#include "review/review.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/defaults.h"
#include "engine/gate.h"
#include "review/findings.h"
#include "review/moves.h"
#include "review/provider.h"
#include "review/refusals.h"

namespace azkctl::review {
namespace {

ClusterAction action_of(convert::Action planned) {
  if (is_replacement(planned)) return ClusterAction::Replace;
  if (planned == convert::Action::Delete) return ClusterAction::Delete;
  if (planned == convert::Action::Create) return ClusterAction::Create;
  return planned == convert::Action::Update ? ClusterAction::Update : ClusterAction::Keep;
}

std::string name_of(const ClusterPair& cluster) {
  if (cluster.is_elsewhere()) return ResourceId(open_text(cluster.id)).name();
  const convert::Instance* latest = cluster.new_resource != nullptr ? cluster.new_resource : cluster.old_resource;
  const convert::Instance* first = cluster.old_resource != nullptr ? cluster.old_resource : cluster.new_resource;
  return latest->written["name"].secret ? "" : open_text(first->written["name"]);
}

// Without the placeholder pool of a cluster that is made elsewhere.
config::Cluster with_known_pools(const ClusterPair& cluster) {
  config::Cluster after = cluster.after != nullptr ? *cluster.after : *cluster.before;
  after.node_pools.clear();
  for (const PoolPair& pool : cluster.pools) {
    if (!pool.after) continue;
    after.node_pools.push_back(*pool.after->pool);
    after.node_pools.back().mode = config::mode(*pool.after->cluster, *pool.after->pool);
  }
  return after;
}

ClusterChange summary_of(const ClusterPair& cluster, rehearsal::Moves moves) {
  ClusterChange change{.address = cluster.address,
                       .name = name_of(cluster),
                       .is_elsewhere = cluster.is_elsewhere(),
                       .action = action_of(cluster.planned.action),
                       .causes = causes_of(cluster.planned, cluster.differences),
                       .upgrade = cluster.upgrade(),
                       .id = ResourceId(cluster.id.is(hcl::Kind::Text) ? cluster.id.text : "")};
  for (const PoolPair& pool : cluster.pools) {
    if (pool.change.action != PoolAction::Keep) change.pools.push_back(pool.change);
  }
  if (cluster.stays() && cluster.before != nullptr && (!moves.empty() || change.upgrade)) {
    change.before = *cluster.before;
    change.after = with_known_pools(cluster);
    change.moves = std::move(moves);
  }
  return change;
}

// A pool that has no price on one side is left out on both, so that it does not pass for a saving.
void add_cost(const ClusterPair& cluster, const catalog::Catalog& catalog, Review& review) {
  ops::CostChange& cost = review.cost;
  const auto side_cost = [&](const config::Cluster* side) {
    return side != nullptr ? rules::cost_of(*side, catalog) : rules::Cost();
  };
  const rules::Cost before = side_cost(cluster.before);
  const rules::Cost after = side_cost(cluster.after);
  const auto monthly = [](const rules::Cost& all,
                          const std::optional<PoolSide>& side) -> std::optional<rules::Monthly> {
    if (!side) return rules::Monthly();
    const auto own = std::ranges::find(all.pools, (*side)->name, &rules::PoolCost::name);
    if (own == all.pools.end() || !own->node || !side->knows("count") || !side->knows("autoscale")) return std::nullopt;
    return own->monthly;
  };
  for (const PoolPair& pool : cluster.pools) {
    const std::optional<rules::Monthly> from = monthly(before, pool.before);
    const std::optional<rules::Monthly> to = monthly(after, pool.after);
    if (from && to) {
      cost.before = cost.before + *from;
      cost.after = cost.after + *to;
    } else if (const std::string name = "the pool " + pool.change.name; !std::ranges::contains(cost.unpriced, name)) {
      cost.unpriced.push_back(name);
      if (pool.change.action > PoolAction::Update) review.unchecked.push_back("the cost of " + name);
    }
  }
  for (const rules::PoolCost& each : after.pools) {
    if (each.node && each.node->has_unpriced_disk) cost.unpriced.push_back("a disk of the pool " + each.name);
  }
  if (cluster.is_elsewhere()) return;
  cost.before = cost.before + rules::Monthly{before.beside_nodes(), before.beside_nodes()};
  cost.after = cost.after + rules::Monthly{after.beside_nodes(), after.beside_nodes()};
}

// Of the clusters that change.
void note_unknown_values(const Plan& plan, Review& review) {
  std::set<std::string> addresses;
  for (const convert::UnknownValue& each : plan.after.unknown) {
    if (std::ranges::contains(review.clusters, each.cluster, &ClusterChange::address)) addresses.insert(each.address);
  }
  if (!addresses.empty())
    review.unchecked.push_back(fmt::format("what depends on {}, which the plan does not show",
                                           engine::first_few({addresses.begin(), addresses.end()})));
}

// A cluster that is made elsewhere has no region in the plan.
std::string region_of(const rehearsal::Scene& scene) {
  for (const rehearsal::NodeType& type : scene.types) {
    if (const std::string* region = workload::find_label(type.group.labels, "topology.kubernetes.io/region"))
      return *region;
  }
  return {};
}

}  // namespace

std::string_view format_as(PoolAction action) {
  return config::words("keep", "update", "create", "scale-up", "scale-down", "reimage", "rotate", "replace", "delete")
      .at(std::to_underlying(action));
}

std::string_view format_as(ClusterAction action) {
  return config::words("keep", "update", "create", "replace", "delete").at(std::to_underlying(action));
}

int PoolChange::nodes_disrupted() const {
  if (action == PoolAction::ScaleDown) return nodes_before - nodes_after;
  return action >= PoolAction::Reimage ? nodes_before : 0;
}

bool ClusterChange::shows_its_nodes(const catalog::Catalog& catalog) const {
  for (std::size_t i = 0; i < before->node_pools.size(); ++i) {
    if (before->source.is_broken(config::item_path("spec.nodePools", i) + ".count")) return false;
  }
  return placement::check_layout(*before, catalog).empty();
}

std::int64_t Workloads::outages() const {
  return std::ssize(removed_apis) + std::ranges::count_if(findings, &rehearsal::Finding::is_outage);
}

bool Review::fails() const {
  return core::has_errors(diagnostics) || std::ranges::any_of(clusters, &ClusterChange::is_lost) ||
         (workloads && workloads->outages() > 0);
}

Review review_plan(const Plan& plan, const catalog::Catalog& catalog, rules::Date today) {
  auto [clusters, unread] = pair_up(plan);
  Refusals refusals;
  for (ClusterPair& cluster : clusters) {
    predict_pool_changes(cluster);
    check_cluster_change(cluster, today, refusals);
    check_network_change(cluster, refusals);
    check_pool_changes(cluster, refusals);
    check_room(cluster, refusals);
  }
  check_subnets_in_use(plan.shown, clusters, refusals);

  Review review{.diagnostics = findings_of(plan, clusters, catalog, today), .unchecked = std::move(refusals.unchecked)};
  review.diagnostics.append_range(refusals.diagnostics);
  for (ClusterPair& cluster : clusters) {
    rehearsal::Moves moves = cluster.stays() ? moves_of(cluster, today) : rehearsal::Moves();
    apply_errors(cluster, review.diagnostics);
    add_cost(cluster, catalog, review);
    ClusterChange change = summary_of(cluster, std::move(moves));
    if (change.action != ClusterAction::Keep || change.upgrade || !change.pools.empty())
      review.clusters.push_back(std::move(change));
  }
  config::sort_and_limit(review.diagnostics);
  note_unknown_values(plan, review);
  for (const std::string& address : unread)
    review.unchecked.push_back(fmt::format("what the change of {} does to nodes", address));
  if (!plan.shown.is_complete)
    review.unchecked.emplace_back("what -target or a deferred change leaves to a further plan");
  return review;
}

void rehearse_change(Review& review, const ClusterChange& change, rehearsal::Scene scene,
                     const catalog::Catalog& catalog) {
  if (change.moves.empty()) return;
  config::Cluster after = *change.after;
  if (after.source.is_broken("spec.location")) after.location = region_of(scene);
  after.source.broken = {};
  if (const auto faults = placement::check_layout(after, catalog); !faults.empty()) {
    review.unchecked.push_back(fmt::format("the workloads of {}: {}", change.address, faults.front().message));
    review.workloads->is_complete = false;
    return;
  }
  const rehearsal::Moves moves = add_pools(scene, after, catalog, change.moves);
  for (rehearsal::Finding& each : rehearse(scene, moves).findings) {
    each.cluster = change.name.empty() ? change.address : change.name;
    each.remedy = after.source.translated(each.remedy);
    review.workloads->findings.push_back(std::move(each));
  }
}

}  // namespace azkctl::review
