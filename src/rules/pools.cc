// Rules for a pool's mode, count, pods, surge and Spot terms.
#include <cmath>

#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

constexpr int largest_pool = 1000;

bool can_be_system(const Machines& pool) { return !pool.windows && !pool.spot; }

void check_system_pools(Review& review) {
  const bool has_one = std::ranges::any_of(review.machines, &Machines::system);
  bool is_settled = has_one || review.machines.empty() || review.machines.size() != review.cluster.node_pools.size();
  for (const Machines& pool : review.machines) {
    if (!review.is_sound(pool.at("mode"))) {
      is_settled = true;
    } else if (config::mode(review.cluster, *pool.pool) == config::Mode::System && !can_be_system(pool)) {
      is_settled = true;
      review.add("system-pool", pool.at(pool.spot ? "spot" : "os"),
                 fmt::format("a System pool cannot be {}", pool.spot ? "Spot" : "Windows"),
                 {has_one ? use(pool.at("mode"), config::Mode::User) : advise("put a Linux pool without spot first"),
                  has_one || pool.windows ? Remedy{} : drop(pool.at("spot"))},
                 pool.pool->mode ? "" : "the first pool is a System pool unless its mode says otherwise");
    }
  }
  if (is_settled) return;
  const auto fit = std::ranges::find_if(review.machines, can_be_system);
  review.add("system-pool", review.machines.front().at("mode"), "an AKS cluster needs a System pool",
             {fit == review.machines.end() ? advise("add a Linux pool without spot, with mode: System")
                                           : use(fit->at("mode"), config::Mode::System, "in pool " + fit->name)});
}

void check_count(Review& review, const Machines& pool) {
  const bool scales = pool.pool->autoscale.has_value();
  const bool in_set = !review.on_aks && pool.compute == config::Compute::AvailabilitySet;
  const std::string least_path = pool.at(scales ? "autoscale.min" : "count");
  if (pool.least > pool.most) {
    review.add("autoscale-range", least_path, fmt::format("min {} is above max {}", pool.least, pool.most),
               {use(least_path, std::min(pool.most, pool.initial)),
                pool.initial >= pool.least ? use(pool.most_path(), pool.initial) : Remedy{}});
  } else if (pool.initial < pool.least || pool.initial > pool.most) {
    review.add("autoscale-range", pool.at("count"),
               fmt::format("count {} lies outside autoscale's {} to {}", pool.initial, pool.least, pool.most),
               {use(pool.at("count"), std::clamp(pool.initial, pool.least, pool.most)), drop(pool.at("count"))});
  } else if (pool.system && pool.least == 0) {
    review.add("node-count", least_path, "a System pool needs at least 1 node", {use(least_path, 1)});
  } else if (pool.most > largest_pool && !in_set) {
    review.add("node-count", pool.most_path(),
               fmt::format("a pool holds up to {} nodes, not {}", largest_pool, pool.most),
               {use(pool.most_path(), largest_pool), advise("split the pool")});
  } else if (pool.system && pool.least == 1 && std::ranges::count_if(review.machines, &Machines::system) == 1) {
    Remedy two_nodes = use(least_path, 2);
    if (scales && pool.most == 1) two_nodes = both(two_nodes, use(pool.most_path(), 2));
    if (scales && pool.pool->count == 1) two_nodes = both(two_nodes, use(pool.at("count"), 2));
    review.add("single-system-node", least_path, "with one System node, cluster DNS stops whenever that node does",
               {two_nodes});
  }
}

void check_max_pods(Review& review, const Machines& pool) {
  constexpr int needed = 30;
  const std::string path = pool.at("maxPods");
  if (pool.max_pods < 10 || pool.max_pods > 250) {
    review.add("max-pods", path, fmt::format("maxPods must be 10 to 250, not {}", pool.max_pods),
               {use(path, pool.max_pods < 10 ? needed : 250)});
  } else if (review.has_sound_count(pool) && pool.initial > 0 && pool.initial * pool.max_pods < needed) {
    review.add(pool.system ? "system-pod-slots" : "pod-slots", path,
               fmt::format("{} x {} pods is {}, and AKS asks for room for {} pods in a pool",
                           core::counted(pool.initial, "node"), pool.max_pods, pool.initial * pool.max_pods, needed),
               {use(path, (needed + pool.initial - 1) / pool.initial),
                advise(fmt::format("start with {} nodes", (needed + pool.max_pods - 1) / pool.max_pods))});
  }
}

void check_surge(Review& review, const Machines& pool) {
  const std::string path = pool.at("maxSurge");
  const std::optional<config::Surge>& unavailable = pool.pool->max_unavailable;
  if (pool.spot) {
    if (pool.pool->max_surge) review.add("spot-surge", path, "a Spot pool takes no maxSurge", {drop(path)});
  } else if (pool.max_surge.amount == 0 && (!unavailable || unavailable->amount == 0) &&
             review.is_sound(pool.at("maxUnavailable"))) {
    review.add("zero-surge", path, "with no surge and no node allowed to be unavailable, an upgrade cannot start",
               {use(path, 1)});
  } else if (review.has_sound_count(pool) && pool.most + pool.surge() > largest_pool) {
    review.add("surge-limit", review.written_or(path, pool.most_path()),
               fmt::format("{} nodes and a surge of {} are {}, and AKS refuses an upgrade past {}", pool.most,
                           pool.surge(), pool.most + pool.surge(), largest_pool),
               {pool.most < largest_pool ? use(path, largest_pool - pool.most) : advise("split the pool")});
  }
}

void check_spot_price(Review& review, const Machines& pool, double price) {
  const std::string path = pool.at("spot.maxPrice");
  const double rounded = std::round(price * 1e5) / 1e5;
  if (price == -1 || (price > 0 && rounded == price)) return;
  review.add("spot-price", path, fmt::format("maxPrice must be -1, or positive with up to 5 decimals, not {}", price),
             {rounded > 0 ? use(path, fmt::to_string(rounded)) : Remedy{}, use(path, -1, "up to the regular price")});
}

void check_cluster_size(Review& review) {
  Demand nodes;
  for (const Machines& pool : review.machines) {
    if (review.has_sound_count(pool)) nodes.add(pool);
  }
  const auto largest = std::ranges::max_element(
      review.machines, {}, [&](const Machines& pool) { return review.has_sound_count(pool) ? pool.most : -1; });
  const bool kubenet = config::plugin(review.cluster) == config::Plugin::Kubenet;
  const std::string tier_path = "spec.controlPlane.aks.tier";
  if (const int limit = kubenet ? 400 : 5000; nodes.at_maximum > limit) {
    review.add("cluster-size", largest->most_path(),
               fmt::format("the pools reach {} nodes, and {} holds up to {}", nodes.at_maximum,
                           kubenet ? "a Kubenet cluster" : "an AKS cluster", limit),
               {advise(fmt::format("make the pools smaller by {}", core::counted(nodes.at_maximum - limit, "node")))});
  } else if (nodes.at_maximum >= 10 && review.cluster.control_plane.aks.tier == config::Tier::Free) {
    review.add("free-tier", tier_path,
               fmt::format("the pools reach {} nodes, and the Free tier is meant for fewer than 10", nodes.at_maximum),
               {use(tier_path, config::Tier::Standard, "under controlPlane.aks")});
  }
}

}  // namespace

void check_pools(Review& review) {
  if (review.on_aks) check_system_pools(review);
  for (const Machines& pool : review.machines) {
    if (pool.pool == nullptr) continue;
    if (review.has_sound_count(pool)) check_count(review, pool);
    if (pool.spot && pool.pool->spot->max_price) check_spot_price(review, pool, *pool.pool->spot->max_price);
    if (!review.on_aks) continue;
    check_max_pods(review, pool);
    check_surge(review, pool);
  }
  if (review.on_aks) check_cluster_size(review);
}

}  // namespace azkctl::rules
