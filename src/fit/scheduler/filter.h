// Which nodes can take a workload's next pod: kube-scheduler's default filter plugins.
#pragma once

#include <optional>
#include <span>

#include "fit/scheduler/match.h"
#include "fit/scheduler/tally.h"

namespace azkctl::scheduler {

// A node that is not on the board yet, with the DaemonSet pods that it would get.
struct FreshNode {
  Node node;
  std::vector<int> daemons;
};

// It sees the board as it was at the last `catch_up`, and the board must outlive it.
class Filter {
 public:
  // With a zone, the pod already has disks there.
  Filter(const Board& board, int workload, std::optional<std::string> disk_zone = {});

  void catch_up();

  Obstacle obstacle(int node) const;
  Obstacle obstacle(const FreshNode& fresh) const;

  // The same as if the cluster had no other pods.
  Obstacle obstacle_alone(const FreshNode& fresh) const;

  // The three parts of `obstacle`. The match never changes, and a lack of room does not end while pods are only added.
  const Match& match_of(int node) const {
    return by_node_ ? node_matches_[node] : group_matches_[board_->nodes()[node].group];
  }
  Obstacle lack_of_room(const Node& node) const {
    const Room& allocatable = board_->groups()[node.group].allocatable;
    for (const Resource each : all_resources) {
      if (need_[each] > allocatable[each] - node.used[each] && need_[each] > 0) return {Obstacle::Kind::Resource, each};
    }
    return has_attachments_ ? lack_of_attachments(node) : Obstacle{};
  }
  Obstacle objection(int node) const;

  const Board& board() const { return *board_; }
  int workload() const { return workload_; }
  bool tells_nodes_apart() const { return by_node_; }
  const std::vector<Tally>& tallies() const { return tallies_; }

  // Whether the group has the label of every required spread constraint, or of every other one.
  bool has_spread_labels(int group, bool required) const { return spread_labels_[group][required ? 1 : 0]; }

  // Whether the domain of this node, present or fresh, has a node that counts for a required spread.
  bool is_open(const Tally& tally, int group, int node) const;

 private:
  void open_domains(Tally& tally) const;
  bool counts_for(const workload::Spread& spread, int node) const;
  Obstacle lack_of_attachments(const Node& node) const;
  Obstacle objection(int group, int node, std::span<const int> daemons) const;
  Obstacle volume_objection(int group) const;
  bool counts_for(const workload::Spread& spread, int group, const Match& match) const;
  bool is_own(const Rule& rule) const;
  bool is_first_of_its_affinity() const;
  bool is_too_skewed(const Tally& tally, bool opens, int count) const;

  const Board* board_;
  int workload_;
  const workload::Pod* pod_;
  const Demand* demand_;
  Room need_;
  bool has_attachments_;
  bool by_node_;
  std::optional<std::string> disk_zone_;

  std::vector<Match> group_matches_;
  std::vector<Match> node_matches_;
  std::vector<std::array<bool, 2>> spread_labels_;
  std::vector<Tally> tallies_;          // One for each rule of the demand.
  std::vector<std::size_t> pods_seen_;  // Of each one's pod set.
  int nodes_seen_ = 0;
  int changes_seen_ = 0;
};

// One for each group. `daemons` are the DaemonSets, in the order in which they get their room.
std::vector<FreshNode> fresh_nodes(const Board& board, std::span<const int> daemons);

// By falling priority.
std::vector<int> daemons_of(const Roster& roster);

}  // namespace azkctl::scheduler
