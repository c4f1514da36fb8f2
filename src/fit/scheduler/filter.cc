// Follows the plugins in pkg/scheduler/framework/plugins of Kubernetes 1.34.
#include "fit/scheduler/filter.h"

#include <algorithm>
#include <utility>

namespace azkctl::scheduler {

Filter::Filter(const Board& board, int workload, std::optional<std::string> disk_zone)
    : board_(&board),
      workload_(workload),
      pod_(&board.roster().workloads[workload].pod),
      demand_(&board.roster().demands[workload]),
      need_(demand_->need),
      has_attachments_(!pod_->host_ports.empty() || !demand_->shared.empty()),
      by_node_(names_hosts(*pod_)),
      disk_zone_(std::move(disk_zone)),
      spread_labels_(board.groups().size(), {true, true}) {
  for (const Group& group : board.groups()) group_matches_.push_back(match(*pod_, group, "(a new node)"));
  // The kubelet, which alone judges a pod that names its node, knows no rules between pods.
  if (pod_->node_name.empty()) {
    for (const Rule& rule : demand_->rules) tallies_.emplace_back(board, rule);
  }
  pods_seen_.resize(tallies_.size());
  for (const Tally& tally : tallies_) {
    const workload::Spread* spread = tally.rule().spread;
    for (int group = 0; spread != nullptr && group < std::ssize(spread_labels_); ++group) {
      if (!tally.has_label(group)) spread_labels_[group][spread->required ? 1 : 0] = false;
    }
  }
  catch_up();
}

void Filter::catch_up() {
  const std::vector<Node>& nodes = board_->nodes();
  const int known = std::exchange(nodes_seen_, static_cast<int>(nodes.size()));
  for (int node = known; by_node_ && node < nodes_seen_; ++node)
    node_matches_.push_back(match(*pod_, board_->groups()[nodes[node].group], board_->name_of(node)));

  const bool nodes_changed = std::exchange(changes_seen_, board_->node_changes()) != board_->node_changes();
  for (std::size_t number = 0; number < tallies_.size(); ++number) {
    Tally& tally = tallies_[number];
    const workload::Spread* spread = tally.rule().spread;
    if (spread != nullptr && spread->required && nodes_changed) open_domains(tally);
    const std::vector<Arrival>& pod_set = board_->pod_set(tally.rule().pod_set);
    for (std::size_t& seen = pods_seen_[number]; seen < pod_set.size(); ++seen) {
      const auto [node, pods] = pod_set[seen];
      const int group = nodes[node].group;
      if (tally.has_label(group) && (spread == nullptr || counts_for(*spread, group, match_of(node))))
        tally.add(tally.domain_of(group, node), pods);
    }
  }
}

void Filter::open_domains(Tally& tally) const {
  const workload::Spread& spread = *tally.rule().spread;
  tally.close_all();
  for (int group = 0; group < std::ssize(group_matches_); ++group) {
    if (by_node_) {
      const auto counts = [&](int node) { return counts_for(spread, node); };
      tally.open(group, static_cast<int>(std::ranges::count_if(board_->members(group), counts)));
    } else if (counts_for(spread, group, group_matches_[group])) {
      tally.open(group, board_->size_of(group));
    }
  }
}

bool Filter::is_open(const Tally& tally, int group, int node) const {
  return tally.is_per_node() ? node < nodes_seen_ && counts_for(*tally.rule().spread, node) : tally.is_open(group);
}

Obstacle Filter::obstacle(int node) const {
  if (const Obstacle fixed = match_of(node).obstacle) return fixed;
  if (const Obstacle lack = lack_of_room(board_->nodes()[node])) return lack;
  return objection(node);
}

Obstacle Filter::obstacle(const FreshNode& fresh) const {
  if (const Obstacle alone = obstacle_alone(fresh)) return alone;
  return objection(fresh.node.group, nodes_seen_, fresh.daemons);
}

Obstacle Filter::obstacle_alone(const FreshNode& fresh) const {
  if (const Obstacle fixed = group_matches_[fresh.node.group].obstacle) return fixed;
  for (int number = 0; number < std::ssize(tallies_); ++number) {
    const Rule& rule = tallies_[number].rule();
    const bool needs_label = rule.kind == Rule::Kind::Affinity || (rule.spread != nullptr && rule.spread->required);
    if (needs_label && !tallies_[number].has_label(fresh.node.group)) return {Obstacle::Kind::Rule, number};
  }
  return lack_of_room(fresh.node);
}

Obstacle Filter::lack_of_attachments(const Node& node) const {
  for (const int holder : node.port_holders) {
    const auto& held = board_->roster().workloads[holder].pod.host_ports;
    if (std::ranges::find_first_of(held, pod_->host_ports, workload::collide) != held.end())
      return {Obstacle::Kind::HostPort, holder};
  }
  const std::int64_t disks = need_[Disks] + std::ranges::count_if(demand_->shared, [&](const SharedVolume& each) {
                               return each.volume->disk && !std::ranges::contains(node.attached, each.claim);
                             });
  const bool too_many = disks > 0 && node.used[Disks] + disks > board_->groups()[node.group].allocatable[Disks];
  return too_many ? Obstacle{Obstacle::Kind::Resource, Disks} : Obstacle{};
}

Obstacle Filter::objection(int node) const { return objection(board_->nodes()[node].group, node, {}); }

Obstacle Filter::objection(int group, int node, std::span<const int> daemons) const {
  if (const Obstacle found = volume_objection(group)) return found;
  for (int number = 0; number < std::ssize(tallies_); ++number) {
    const Tally& tally = tallies_[number];
    const Rule& rule = tally.rule();
    if (rule.kind == Rule::Kind::Preferred || (rule.spread != nullptr && !rule.spread->required)) continue;
    const int domain = tally.domain_of(group, node);
    int count = domain < 0 ? 0 : tally.count(domain);
    for (const int daemon : daemons)
      count += std::ranges::binary_search(board_->roster().demands[daemon].pod_sets, rule.pod_set) ? 1 : 0;

    const bool objects = rule.kind == Rule::Kind::Affinity ? domain < 0 || (count == 0 && !is_first_of_its_affinity())
                         : rule.kind == Rule::Kind::Spread
                             ? domain < 0 || is_too_skewed(tally, !is_open(tally, group, node), count)
                             : domain >= 0 && count > 0;
    if (objects) return {Obstacle::Kind::Rule, number};
  }
  return {};
}

Obstacle Filter::volume_objection(int group) const {
  if (disk_zone_ && *disk_zone_ != board_->disk_zone(group)) return {Obstacle::Kind::VolumeZone};
  for (const auto& [number, volume] : demand_->shared) {
    const Claim& claim = board_->claim(number);
    if (volume->single_pod && claim.users > 0) return {Obstacle::Kind::ClaimInUse};
    if (claim.zone && *claim.zone != board_->disk_zone(group)) return {Obstacle::Kind::VolumeZone};
  }
  return {};
}

bool Filter::counts_for(const workload::Spread& spread, int group, const Match& match) const {
  return has_spread_labels(group, spread.required) && (match.selected || !spread.honours_affinity) &&
         (match.tolerated || !spread.honours_taints);
}

bool Filter::counts_for(const workload::Spread& spread, int node) const {
  const Node& state = board_->nodes()[node];
  return !state.is_removed && counts_for(spread, state.group, match_of(node));
}

bool Filter::is_own(const Rule& rule) const { return std::ranges::binary_search(demand_->pod_sets, rule.pod_set); }

// A pod that matches its own affinity terms may go anywhere while no placed pod matches them.
bool Filter::is_first_of_its_affinity() const {
  return std::ranges::all_of(tallies_, [&](const Tally& tally) {
    return tally.rule().kind != Rule::Kind::Affinity || (tally.total() == 0 && is_own(tally.rule()));
  });
}

// A fresh node may open a domain.
bool Filter::is_too_skewed(const Tally& tally, bool opens, int count) const {
  const workload::Spread& spread = *tally.rule().spread;
  int least = !opens ? tally.least() : tally.open_domains() == 0 ? count : std::min(tally.least(), count);
  if (tally.open_domains() + (opens ? 1 : 0) < spread.min_domains) least = 0;
  return count + (is_own(tally.rule()) ? 1 : 0) - least > spread.max_skew;
}

std::vector<FreshNode> fresh_nodes(const Board& board, std::span<const int> daemons) {
  std::vector<FreshNode> fresh;
  fresh.reserve(board.groups().size());
  for (int group = 0; group < std::ssize(board.groups()); ++group) fresh.push_back({.node = {.group = group}});
  for (const int daemon : daemons) {
    if (!board.roster().workloads[daemon].pod.hold.empty()) continue;
    const Filter filter(board, daemon);
    for (FreshNode& each : fresh) {
      if (filter.obstacle_alone(each)) continue;
      board.load(daemon, each.node);
      each.daemons.push_back(daemon);
    }
  }
  return fresh;
}

std::vector<int> daemons_of(const Roster& roster) {
  std::vector<int> daemons;
  for (int each = 0; each < std::ssize(roster.workloads); ++each) {
    if (roster.workloads[each].is_daemon()) daemons.push_back(each);
  }
  std::ranges::stable_sort(daemons, std::greater(), [&](int each) { return roster.workloads[each].pod.priority; });
  return daemons;
}

}  // namespace azkctl::scheduler
