// What a cluster costs a month, at retail prices in US dollars.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "config/cluster.h"
#include "fit/placement/node_cost.h"

namespace azkctl::rules {

using placement::hours_a_month;

inline constexpr std::string_view never_priced =
    "traffic, logs, paid add-ons, other `resources`, and the volumes and load balancers of workloads";

// From every pool at its minimum to every pool at its maximum.
struct Monthly {
  double min = 0;
  double max = 0;

  friend Monthly operator+(Monthly a, Monthly b) { return {a.min + b.min, a.max + b.max}; }
  friend Monthly operator-(Monthly a, Monthly b) { return {a.min - b.min, a.max - b.max}; }
};

// Machines of one kind: a pool, the control plane or the bastion.
struct PoolCost {
  std::string name;
  std::string vm_size;
  bool is_node = true;
  bool windows = false;
  bool spot = false;
  bool is_counted = true;  // Not if its numbers could not be read.
  int min_nodes = 0;
  int max_nodes = 0;
  std::optional<placement::NodeCost> node;  // None if the catalog has no price: then the pool is left out.
  Monthly monthly;
};

// What is paid for by the hour in the network.
struct NetworkParts {
  int load_balancers = 0;
  int nat_gateways = 0;
  int addresses = 0;

  // Counts a resource, if it is one of these.
  void add(std::string_view type);

  double monthly() const;
};

// Those that azkctl makes for a new cluster, `resources` included.
NetworkParts own_parts(const config::Cluster& cluster);

// What does not grow with the nodes.
struct Charge {
  std::string name;  // As "load balancer".
  int count = 1;
  double monthly = 0;
};

struct Cost {
  std::vector<PoolCost> pools;
  std::vector<Charge> charges;
  std::vector<std::string> unknown_charges;  // What decides them could not be read.
  Monthly total;

  // The charges and the bastion.
  double beside_nodes() const;

  // The pools, disks of pools and charges that have no price.
  std::vector<std::string> unpriced(std::string_view prefix = {}) const;
};

// `own` takes the place of `own_parts`, for a plan, which counts them among its steps.
Cost cost_of(const config::Cluster& cluster, const catalog::Catalog& catalog, const NetworkParts& own);

inline Cost cost_of(const config::Cluster& cluster, const catalog::Catalog& catalog) {
  return cost_of(cluster, catalog, own_parts(cluster));
}

}  // namespace azkctl::rules
