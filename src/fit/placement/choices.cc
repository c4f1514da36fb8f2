#include "fit/placement/choices.h"

#include <algorithm>

#include "catalog/retirements.h"
#include "config/defaults.h"
#include "fit/placement/node_cost.h"

namespace azkctl::placement {
namespace {

bool offers_as_much(const SizeChoice& one, const SizeChoice& other) {
  return one.room[scheduler::Cpu] >= other.room[scheduler::Cpu] &&
         one.room[scheduler::Memory] >= other.room[scheduler::Memory];
}

bool is_within(const Objections& some, const Objections& all) {
  return std::ranges::all_of(some, [&](const auto& each) { return all.contains(each.first); });
}

// AKS wants room for 30 pods in a System pool, and one node of two may fail.
int floor_of(const config::Cluster& cluster, const config::NodePool& pool) {
  constexpr int least_slots = 30;
  if (config::mode(cluster, pool) != config::Mode::System) return 0;
  const int slots = std::max(config::max_pods(cluster, pool), 1);
  return std::max(std::clamp(config::initial_count(pool), 1, 2), (least_slots + slots - 1) / slots);
}

// Cheapest first.
std::vector<SizeChoice> priced_sizes(const config::Cluster& cluster, const config::NodePool& written,
                                     std::span<const catalog::Listing> others) {
  std::vector<SizeChoice> priced;
  for (const catalog::Listing& each : others) {
    const std::optional<double> hourly = node_cost(cluster, written, each).transform(&NodeCost::hourly);
    if (hourly > 0) priced.push_back({each.size.name, hourly, room_of(cluster, written, each.size)});
  }
  std::ranges::stable_sort(priced, {}, &SizeChoice::hourly);
  return priced;
}

}  // namespace

PoolOptions::PoolOptions(const Trial& trial, const OtherSizes& others, Critic critic, bool keeps_count)
    : cluster_(*trial.cluster), critic_(std::move(critic)), keeps_count_(keeps_count) {
  const std::size_t pools = cluster_.node_pools.size();
  config::Cluster smallest = cluster_;
  for (std::size_t pool = 0; pool < pools; ++pool) {
    floors_.push_back(floor_of(cluster_, cluster_.node_pools[pool]));
    write(smallest, pool, cluster_.node_pools[pool].vm_size, floors_[pool]);
  }
  const Layout layout = lay_out(cluster_, *trial.catalog);
  for (std::size_t pool = 0; pool < pools; ++pool) raise_floor(smallest, pool);
  for (std::size_t pool = 0; pool < pools; ++pool) list_sizes(smallest, pool, layout.pools[pool], others[pool]);
  of_file_ = objections_in(cluster_);
  accepted_ = objections_to(least());
  std::erase_if(accepted_, [&](const auto& each) { return !of_file_.contains(each.first); });
}

Choices PoolOptions::least() const {
  Choices choices;
  choices.reserve(sizes_.size());
  for (std::size_t pool = 0; pool < sizes_.size(); ++pool) choices.push_back({&sizes_[pool].front(), floors_[pool]});
  return choices;
}

std::optional<config::Autoscale> PoolOptions::autoscale_for(std::size_t pool, int count) const {
  return cluster_.node_pools[pool].autoscale.transform([&](const config::Autoscale& written) {
    return config::Autoscale{keeps_count_ ? count : std::min(std::max(written.min, floors_[pool]), count),
                             std::max(written.max, count)};
  });
}

Objections PoolOptions::objections_to(const Choices& choices) const {
  if (!critic_) return {};
  config::Cluster changed = cluster_;
  for (std::size_t pool = 0; pool < choices.size(); ++pool)
    write(changed, pool, choices[pool].size->name, choices[pool].count);
  Objections found = objections_in(changed);
  std::erase_if(found, [&](const auto& each) { return accepted_.contains(each.first); });
  return found;
}

void PoolOptions::write(config::Cluster& cluster, std::size_t pool, const std::string& size, int count) const {
  config::NodePool& written = cluster.node_pools[pool];
  written.vm_size = size;
  written.count = count;
  written.autoscale = autoscale_for(pool, count);
}

Objections PoolOptions::objections_in(const config::Cluster& cluster) const {
  Objections found;
  if (!critic_) return found;
  for (const core::Diagnostic& each : critic_(cluster)) {
    if (each.severity != core::Severity::Note) found.emplace(std::pair(each.rule, each.path), each);
  }
  return found;
}

// Raises the least count by one node if that ends an objection, as to a single System node or an empty availability
// set.
void PoolOptions::raise_floor(config::Cluster& least, std::size_t pool) {
  const Objections before = objections_in(least);
  if (before.empty()) return;
  const std::string& size = cluster_.node_pools[pool].vm_size;
  write(least, pool, size, ++floors_[pool]);
  const Objections after = objections_in(least);
  if (after.size() >= before.size() || !is_within(after, before)) write(least, pool, size, --floors_[pool]);
}

void PoolOptions::list_sizes(config::Cluster least, std::size_t pool, const Pool& laid,
                             std::span<const catalog::Listing> others) {
  const config::NodePool& written = cluster_.node_pools[pool];
  const auto objections_with = [&](const SizeChoice& size) {
    write(least, pool, size.name, std::max(floors_[pool], 1));
    return objections_in(least);
  };
  std::vector<SizeChoice>& kept = sizes_.emplace_back();
  kept.push_back({laid.size.name, laid.hourly, room_of(cluster_, written, laid.size)});
  Objections allowed = objections_with(kept.front());
  const std::size_t to_written = allowed.size();
  std::erase_if(allowed, [&](const auto& each) { return each.first.second == laid.path + ".vmSize"; });
  const auto is_allowed = [&](const SizeChoice& size) { return is_within(objections_with(size), allowed); };

  const std::vector<SizeChoice> priced = priced_sizes(cluster_, written, others);
  const bool retires = catalog::retirement_of_size(laid.size.name) != nullptr;
  if (retires || to_written > 0) {
    auto next = std::ranges::find_if(
        priced, [&](const SizeChoice& each) { return offers_as_much(each, kept.front()) && is_allowed(each); });
    if (next == priced.end() && (retires || allowed.size() < to_written))
      next = std::ranges::find_if(priced, is_allowed);
    if (next != priced.end()) {
      allowed = objections_with(*next);
      if (retires || allowed.size() < to_written) kept.front() = *next;
    }
  }
  if (!kept.front().hourly) return;
  for (const SizeChoice& each : priced) {
    const auto outdoes = [&](const SizeChoice& other) {
      return other.price() <= each.price() && std::ranges::equal(other.room, each.room, std::greater_equal());
    };
    if (std::ranges::none_of(kept, outdoes) && is_allowed(each)) kept.push_back(each);
  }
}

}  // namespace azkctl::placement
