// Whether the addresses suffice while pools change: learn.microsoft.com/azure/aks/concepts-network-ip-address-planning.
#include <functional>

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/defaults.h"
#include "review/refusals.h"
#include "rules/network/addresses.h"

namespace azkctl::review {
namespace {

// A subnet, or the overlay's range.
struct AddressSpace {
  std::string label;
  std::string unit;
  std::int64_t room = 0;
  std::function<std::int64_t(const PoolSide&, int nodes)> taken_by;
};

// What one pool takes of it.
struct Use {
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t peak = 0;
  std::string reason;  // Of a temporary peak. Empty if there is none.
};

Use use_of(const PoolPair& pool, const AddressSpace& space) {
  const PoolChange& change = pool.change;
  Use use{.before = pool.before ? space.taken_by(*pool.before, change.nodes_before) : 0,
          .after = pool.after ? space.taken_by(*pool.after, change.nodes_after) : 0};
  if (!change.is_certain) return use;
  if (change.action == PoolAction::Rotate) {
    use.peak = use.after + std::max(use.before, use.after);
    use.reason = "its temporary pool";
  } else if (change.action == PoolAction::Replace && change.creates_first) {
    use.peak = use.before + use.after;
    use.reason = "its replacement beside it";
  } else if (change.action == PoolAction::Reimage && pool.after && pool.after->knows("maxSurge")) {
    const auto surge =
        static_cast<int>(rehearsal::share_of(config::max_surge(*pool.after->pool)).of(change.nodes_after));
    use.peak = space.taken_by(*pool.after, change.nodes_after + std::min(surge, change.nodes_after));
    use.reason = "its surge of " + core::counted(surge, "node");
  }
  if (use.peak <= std::max(use.before, use.after)) use.reason.clear();
  return use;
}

// The cluster's own resource comes after the deletions and before all other pools, which go side by side.
std::int64_t least_beside(const PoolPair& pool, const PoolPair& other, const Use& use) {
  if (other.is_inline && !pool.is_inline) return use.after;
  if (pool.is_inline && other.change.action < PoolAction::Replace) return use.before;
  return pool.is_inline && !other.change.creates_first ? 0 : std::min(use.before, use.after);
}

void check_space(const ClusterPair& cluster, const AddressSpace& space, Refusals& refusals) {
  std::vector<Use> uses;
  uses.reserve(cluster.pools.size());
  for (const PoolPair& pool : cluster.pools) uses.push_back(use_of(pool, space));
  const auto report = [&](const char* rule, const PoolPair& pool, const std::string& when, std::int64_t need) {
    refusals.add(*pool.after, rule,
                 fmt::format("{} has {} {}, and {} are needed {}", space.label, space.room, space.unit, need, when),
                 pool.change.action == PoolAction::Reimage ? "lower the surge, or scale a pool down first"
                                                           : "scale a pool down first, or move to a larger range");
  };
  std::int64_t all_at_once = 0;
  const PoolPair* last = nullptr;
  for (const auto& [pool, use] : std::views::zip(cluster.pools, uses)) {
    all_at_once += pool.is_inline || use.reason.empty() ? use.after : use.peak;
    if (use.reason.empty()) continue;
    std::int64_t need = use.peak;
    for (const auto& [other, its_use] : std::views::zip(cluster.pools, uses))
      need += &other == &pool ? 0 : least_beside(pool, other, its_use);
    if (need > space.room)
      return report("room-for-change", pool, fmt::format("while the pool {} has {}", pool.change.name, use.reason),
                    need);
    if (!pool.is_inline) last = &pool;
  }
  if (last != nullptr && all_at_once > space.room)
    report("room-for-changes", *last, "if the pools change at the same time", all_at_once);
}

bool pods_share_subnet(const PoolSide& side) {
  return config::plugin(*side.cluster) == config::Plugin::Azure && !side->pod_subnet;
}

bool is_in(const PoolSide& side, const std::string& subnet) {
  const std::optional<config::Subnet> own = config::subnet(*side.cluster, *side.pool);
  return own && own->name == subnet && side.knows("subnet");
}

AddressSpace space_of(const config::Subnet& subnet) {
  return {fmt::format("the subnet {} ({})", subnet.name, *subnet.cidr), "addresses",
          rules::usable_addresses(*subnet.cidr), [name = subnet.name](const PoolSide& side, int nodes) -> std::int64_t {
            if (!is_in(side, name) || !side.knows("count")) return 0;
            const bool counts_pods = pods_share_subnet(side) && side.knows("maxPods") && side.knows("podSubnet");
            return std::int64_t{nodes} * (counts_pods ? config::max_pods(*side.cluster, *side.pool) + 1 : 1);
          }};
}

// The overlay counts a pool that autoscales at its maximum.
AddressSpace space_of(const core::Cidr& pods) {
  return {fmt::format("the pods' range {}", pods), "blocks of /24", static_cast<std::int64_t>(pods.size() / 256),
          [](const PoolSide& side, int nodes) -> std::int64_t {
            if (!side.knows("count") || !side.knows("autoscale")) return 0;
            return std::max(nodes, side->autoscale ? side->autoscale->max : 0);
          }};
}

}  // namespace

void check_room(const ClusterPair& cluster, Refusals& refusals) {
  const auto adds_nodes_meanwhile = [](const PoolPair& each) {
    return each.change.action == PoolAction::Rotate || each.change.action == PoolAction::Reimage ||
           each.change.creates_first;
  };
  if (!cluster.stays() || cluster.after == nullptr || std::ranges::none_of(cluster.pools, adds_nodes_meanwhile)) return;
  const config::Cluster& after = *cluster.after;
  if (after.source.is_broken("spec.network.plugin")) return;
  for (config::Subnet subnet : after.network.subnets) {
    for (const PoolPair& pool : cluster.pools) {
      if (!subnet.cidr && pool.after && is_in(*pool.after, subnet.name)) subnet.cidr = pool.after->subnet_range;
    }
    if (subnet.cidr) {
      check_space(cluster, space_of(subnet), refusals);
    } else {
      refusals.unchecked.push_back(
          fmt::format("whether the subnet {} has room for further nodes, as the plan lacks its range", subnet.name));
    }
  }
  if (config::plugin(after) == config::Plugin::AzureOverlay && !after.source.is_broken("spec.network.podCidr"))
    check_space(cluster, space_of(*config::pod_cidr(after)), refusals);
}

}  // namespace azkctl::review
