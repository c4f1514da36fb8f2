// Nodes, and the pods that are on them. Its lists only ever grow, so that a reader can catch up from where it was.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fit/scheduler/roster.h"

namespace azkctl::scheduler {

// Nodes that differ only in their names.
struct Group {
  workload::Labels labels;  // Without the host name.
  std::vector<workload::Taint> taints;
  Room allocatable{};
  std::string gpu_resource;  // As nvidia.com/gpu.
  bool unreachable = false;  // Its nodes are still registered, and take no pod.
};

struct Node {
  int group = 0;
  Room used{};
  std::int64_t scored_cpu = 0;
  std::int64_t scored_memory = 0;
  std::vector<int> port_holders;      // Workloads.
  std::vector<std::size_t> attached;  // Shared claims, once for each pod that uses one.
  bool is_removed = false;
};

// A pod that has come to a node, or has left it.
struct Arrival {
  int node = 0;
  int pods = 1;  // Or -1.
};

struct Claim {
  int users = 0;
  std::optional<std::string> zone;  // Once a zonal disk is made.
};

// Workloads, groups and nodes are named by their numbers. A copy is independent, but for the roster.
class Board {
 public:
  Board(const Roster& roster, std::vector<Group> groups);

  int add_node(int group, std::string name);

  // Its pods must have left. Its number is not used again.
  void remove_node(int node);

  // Whether or not it fits.
  void bind(int workload, int node);
  void unbind(int workload, int node);

  // Counts a pod into a node that need not be on the board.
  void load(int workload, Node& node) const;
  void unload(int workload, Node& node) const;

  // Disks stay where another board had them.
  void keep_disks_of(const Board& other);

  const Roster& roster() const { return *roster_; }
  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<int>& members(int group) const { return members_[group]; }
  int size_of(int group) const { return sizes_[group]; }  // Without the removed ones.
  int node_changes() const { return node_changes_; }
  const std::string& name_of(int node) const { return names_[node]; }
  const Claim& claim(std::size_t number) const { return claims_[number]; }

  // The node of each pod that was ever placed, in that order.
  const std::vector<int>& pod_nodes(int workload) const { return pod_nodes_[workload]; }
  const std::vector<Arrival>& pod_set(int number) const { return pod_sets_[number]; }

  // The zone that a disk would have if it were made for this group's nodes. Empty outside zones.
  const std::string& disk_zone(int group) const { return disk_zones_[group]; }

 private:
  const Roster* roster_;
  std::vector<Group> groups_;
  std::vector<std::string> disk_zones_;
  std::vector<std::vector<int>> members_;
  std::vector<int> sizes_;
  int node_changes_ = 0;
  std::vector<Node> nodes_;
  std::vector<std::string> names_;
  std::vector<Claim> claims_;
  std::vector<std::vector<int>> pod_nodes_;
  std::vector<std::vector<Arrival>> pod_sets_;
};

}  // namespace azkctl::scheduler
