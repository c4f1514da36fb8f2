#include "fit/scheduler/board.h"

#include <algorithm>

namespace azkctl::scheduler {

Board::Board(const Roster& roster, std::vector<Group> groups)
    : roster_(&roster),
      groups_(std::move(groups)),
      members_(groups_.size()),
      sizes_(groups_.size()),
      claims_(roster.claims),
      pod_nodes_(roster.workloads.size()),
      pod_sets_(roster.pod_sets) {
  for (const Group& group : groups_) {
    const std::string* zone = workload::find_label(group.labels, workload::disk_zone_label);
    disk_zones_.push_back(zone != nullptr ? *zone : "");
  }
}

int Board::add_node(int group, std::string name) {
  members_[group].push_back(static_cast<int>(nodes_.size()));
  nodes_.push_back({.group = group});
  names_.push_back(std::move(name));
  ++sizes_[group];
  ++node_changes_;
  return static_cast<int>(nodes_.size()) - 1;
}

void Board::remove_node(int node) {
  nodes_[node].is_removed = true;
  --sizes_[nodes_[node].group];
  ++node_changes_;
}

void Board::load(int workload, Node& node) const {
  const Demand& demand = roster_->demands[workload];
  const workload::Pod& pod = roster_->workloads[workload].pod;
  for (const Resource each : all_resources) node.used[each] += demand.need[each];
  node.scored_cpu += pod.on_node.cpu;
  node.scored_memory += pod.on_node.memory;
  if (!pod.host_ports.empty()) node.port_holders.push_back(workload);
  for (const auto& [claim, volume] : demand.shared) {
    if (!volume->disk) continue;
    if (!std::ranges::contains(node.attached, claim)) ++node.used[Disks];
    node.attached.push_back(claim);
  }
}

void Board::unload(int workload, Node& node) const {
  const Demand& demand = roster_->demands[workload];
  const workload::Pod& pod = roster_->workloads[workload].pod;
  for (const Resource each : all_resources) node.used[each] -= demand.need[each];
  node.scored_cpu -= pod.on_node.cpu;
  node.scored_memory -= pod.on_node.memory;
  if (!pod.host_ports.empty()) node.port_holders.erase(std::ranges::find(node.port_holders, workload));
  for (const auto& [claim, volume] : demand.shared) {
    if (!volume->disk) continue;
    node.attached.erase(std::ranges::find(node.attached, claim));
    if (!std::ranges::contains(node.attached, claim)) --node.used[Disks];
  }
}

void Board::bind(int workload, int node) {
  const Demand& demand = roster_->demands[workload];
  load(workload, nodes_[node]);
  pod_nodes_[workload].push_back(node);
  for (const int pod_set : demand.pod_sets) pod_sets_[pod_set].push_back({node, 1});
  for (const auto& [number, volume] : demand.shared) {
    Claim& claim = claims_[number];
    ++claim.users;
    if (volume->zonal && !claim.zone) claim.zone = disk_zone(nodes_[node].group);
  }
}

void Board::unbind(int workload, int node) {
  const Demand& demand = roster_->demands[workload];
  unload(workload, nodes_[node]);
  for (const int pod_set : demand.pod_sets) pod_sets_[pod_set].push_back({node, -1});
  for (const SharedVolume& each : demand.shared) --claims_[each.claim].users;
}

void Board::keep_disks_of(const Board& other) {
  for (std::size_t each = 0; each < claims_.size(); ++each) claims_[each].zone = other.claims_[each].zone;
}

}  // namespace azkctl::scheduler
