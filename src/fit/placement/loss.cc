#include "fit/placement/loss.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "config/defaults.h"

namespace azkctl::placement {
namespace {

bool is_deleted(const Pool& pool, std::span<const Loss> losses) {
  return std::ranges::any_of(losses, [&](const Loss& loss) {
    return (loss.kind == Loss::Kind::Spot && pool.spot) || (loss.kind == Loss::Kind::Pool && loss.name == pool.name);
  });
}

Layout layout_after(const Outcome& before, std::span<const Loss> losses) {
  Layout layout = before.layout;
  layout.groups = before.board.groups();
  for (std::size_t group = 0; group < layout.groups.size(); ++group) {
    const Site& site = layout.sites[group];
    layout.groups[group].unreachable =
        is_deleted(layout.pools[site.pool], losses) || std::ranges::any_of(losses, [&](const Loss& loss) {
          return loss.kind == Loss::Kind::Zone && loss.name == fmt::to_string(site.zone);
        });
  }
  return layout;
}

class Recovery {
 public:
  Recovery(const Outcome& before, std::span<const Loss> losses)
      : before_(before), after_(layout_after(before, losses), before.board.roster()) {
    after_.board.keep_disks_of(before.board);
    after_.survivors.resize(before.board.roster().workloads.size());
    after_.never_remade = after_.survivors;
    for (int node = 0; node < std::ssize(before.board.nodes()); ++node) {
      const int group = before.board.nodes()[node].group;
      const bool stays = !is_deleted(before.layout.pools[before.site_of(node).pool], losses);
      const int number = stays ? after_.board.add_node(group, before.board.name_of(node)) : -1;
      new_numbers_.push_back(after_.board.groups()[group].unreachable ? -1 : number);
    }
    after_.initial_nodes = static_cast<int>(after_.board.nodes().size());
    for (const auto& [daemon, nodes] : before.stranded) {
      for (const int node : nodes) {
        if (new_numbers_[node] >= 0) after_.stranded[daemon].push_back(new_numbers_[node]);
      }
    }
  }

  // Each pod of the workload stays on its node, if that is there and still has room. The others wait.
  void carry_over(int number) {
    const workload::Workload& workload = after_.workload(number);
    const scheduler::Filter filter(after_.board, number);
    const bool has_own_disks = workload.pod.has_own_zonal_disks();
    std::map<std::optional<std::string>, std::int64_t> displaced;  // By the zone of their disks.
    for (const int old : before_.board.pod_nodes(number)) {
      const int node = new_numbers_[old];
      if (node >= 0 && !filter.lack_of_room(after_.board.nodes()[node])) {
        after_.board.bind(number, node);
        ++after_.survivors[number];
      } else if (workload.is_bare()) {
        ++after_.never_remade[number];
      } else if (!workload.is_daemon()) {
        ++displaced[has_own_disks ? std::optional(before_.board.disk_zone(before_.board.nodes()[old].group))
                                  : std::nullopt];
      }
    }
    for (const auto& [zone, pods] : displaced) after_.waiting.push_back({number, pods, zone});
    for (const Batch& batch : before_.waiting) {
      if (batch.workload == number) after_.waiting.push_back(batch);
    }
  }

  // Each rank's lost pods are placed before the next rank's survivors are put back.
  Outcome play(const std::vector<std::vector<int>>& ranks) && {
    for (const std::vector<int>& rank : ranks) {
      for (const int each : rank) carry_over(each);
      schedule(after_);
    }
    return std::move(after_);
  }

 private:
  const Outcome& before_;
  Outcome after_;
  std::vector<int> new_numbers_;  // By old node. -1 for one that is lost.
};

}  // namespace

std::string format_as(const Loss& loss) {
  return loss.kind == Loss::Kind::Spot ? "every Spot node"
                                       : (loss.kind == Loss::Kind::Zone ? "zone " : "the pool ") + loss.name;
}

Result<Loss> parse_loss(std::string_view text, const config::Cluster& cluster) {
  std::set<std::string> known;
  const auto add_zones = [&](const std::vector<int>& zones) {
    for (const int zone : zones) known.insert(fmt::format("zone={}", zone));
  };
  for (const config::NodePool& pool : cluster.node_pools) {
    known.insert("pool=" + core::lower(pool.name));
    if (pool.spot) known.insert("spot");
    add_zones(pool.zones.value_or(std::vector<int>()));
  }
  if (cluster.control_plane.kubeadm) add_zones(cluster.control_plane.kubeadm->zones);
  if (config::provisions_nodes(cluster)) {
    known.insert("spot");
    add_zones({1, 2, 3});
  }

  std::string word = core::lower(text);
  if (const std::string as_label = fmt::format("zone={}-", cluster.location); word.starts_with(as_label))
    word.replace(0, as_label.size(), "zone=");
  if (!known.contains(word))
    return fail(fmt::format("{} has no '{}' to lose", cluster.name, text),
                fmt::format("--lose takes one of {}", fmt::join(known, ", ")));
  const std::string name = word.substr(word.find('=') + 1);
  if (word == "spot") return Loss{};
  if (word.starts_with("zone=")) return Loss{Loss::Kind::Zone, name};
  const auto pool =
      std::ranges::find(cluster.node_pools, name, [](const config::NodePool& each) { return core::lower(each.name); });
  return Loss{Loss::Kind::Pool, pool->name};
}

Outcome after_loss(const Outcome& before, std::span<const Loss> losses) {
  std::map<int, std::vector<int>, std::greater<>> by_priority;
  std::vector<int> all;
  for (int each = 0; each < std::ssize(before.board.roster().workloads); ++each) {
    all.push_back(each);
    if (!before.workload(each).is_daemon()) by_priority[before.workload(each).pod.priority].push_back(each);
  }
  Outcome without_preemption = Recovery(before, losses).play({all});
  const bool could_preempt = std::ranges::any_of(without_preemption.waiting, [&](const Batch& batch) {
    return without_preemption.workload(batch.workload).pod.priority > by_priority.rbegin()->first;
  });
  if (!could_preempt) return without_preemption;

  std::vector<std::vector<int>> ranks{before.daemons};
  for (const auto& [priority, workloads] : by_priority) ranks.push_back(workloads);
  Outcome with_preemption = Recovery(before, losses).play(ranks);
  // Nothing is evicted unless that helps a pod of higher priority.
  const auto pending_by_rank = [&](const Outcome& outcome) {
    const std::vector<std::int64_t> pending = outcome.pending();
    std::vector<std::int64_t> sums;
    for (const std::vector<int>& rank : ranks | std::views::take(ranks.size() - 1))
      sums.push_back(std::ranges::fold_left(rank, 0L, [&](std::int64_t sum, int each) { return sum + pending[each]; }));
    return sums;
  };
  return pending_by_rank(with_preemption) < pending_by_rank(without_preemption) ? std::move(with_preemption)
                                                                                : std::move(without_preemption);
}

}  // namespace azkctl::placement
