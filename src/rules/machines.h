// Pools, control-plane machines and the bastion in one form, with defaults filled in, so that one rule covers all.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/size.h"
#include "config/cluster.h"
#include "rules/live/facts.h"

namespace azkctl::rules {

struct Machines {
  std::string path;  // As `spec.nodePools[1]`.
  std::string name;
  const config::NodePool* pool = nullptr;  // Null for the control plane and the bastion.
  bool is_node = true;                     // False for the bastion.
  bool system = false;                     // An AKS System pool, and able to be one.
  bool windows = false;
  bool spot = false;
  bool accelerated_networking = false;  // Only if the file writes it.

  std::string vm_size;
  std::optional<catalog::Size> size;  // A review fills it in, if the catalog knows it.

  int initial = 1;
  int least = 1;
  int most = 1;
  config::Surge max_surge{.amount = 0};
  int max_pods = 0;

  catalog::Zones zones;
  config::Compute compute = config::Compute::Flex;
  std::optional<int> fault_domains;
  std::optional<int> update_domains;
  std::optional<std::string> image;
  config::Disk os_disk;
  std::optional<config::Disk> image_disk;
  std::optional<std::string> subnet;  // None: the first.
  core::Document arm;

  std::string at(std::string_view key) const { return path + "." + std::string(key); }

  // The field that sets `most`.
  std::string most_path() const { return at(pool != nullptr && pool->autoscale ? "autoscale.max" : "count"); }

  // The extra nodes of an upgrade at full size. A percentage rounds up.
  int surge() const;
};

std::vector<Machines> machines_of(const config::Cluster& cluster);

// A number of nodes, or of the addresses or vCPUs that they take, at the three moments when there may be too few.
struct Demand {
  std::int64_t at_creation = 0;
  std::int64_t at_maximum = 0;
  std::int64_t in_upgrade = 0;

  void add(const Demand& more);
  void add(const Machines& machines);
};

// The pool as it runs, if it does with the wanted size.
const LivePool* running(const LiveCluster& live, const Machines& machines);

// What the machines need beyond what they hold now. If they are being replaced, `held_by_each` gives the amount that
// one node of a live pool holds.
Demand added_demand(const LiveCluster& live, const Machines& machines, std::int64_t for_each_node,
                    const std::function<std::int64_t(const LivePool&)>& held_by_each = {});

}  // namespace azkctl::rules
