// What Azure says of the place where a cluster is to go. `ops` reads it; the live rules judge it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/core/cidr.h"
#include "base/core/text.h"
#include "base/core/version.h"
#include "catalog/replies.h"
#include "config/defaults.h"

namespace azkctl::rules {

// None: it was not needed. An error: it could not be read.
template <typename Value>
using Fact = std::optional<Result<Value>>;

template <typename Value>
using ByName = std::map<std::string, Value, core::LessIgnoringCase>;

struct LivePool {
  std::string vm_size;
  int nodes = 0;
  int max_pods = 0;
  std::optional<core::Version> version;
  bool spot = false;
  std::string subnet;  // Its name; empty if unknown.
};

// A pool whose nodes are being replaced, so that old and new nodes exist at the same time.
struct NodeOverlap {
  int beside = 0;              // New nodes that run while all the old ones still exist.
  int at_most = 0;             // The most new nodes once the old ones are gone.
  std::string temporary_pool;  // It may hold some of the new nodes already.
};

struct LiveCluster {
  bool exists = false;
  std::optional<core::Version> version;
  ByName<LivePool> pools;
  ByName<NodeOverlap> overlaps;
};

// A pool's name as the rules have it.
inline std::string name_for_rules(const std::string& pool) {
  return pool == config::control_plane_pool ? "control plane" : pool;
}

struct Quota {
  std::int64_t used = 0;
  std::int64_t limit = 0;
};

struct OfferedVersion {
  core::Version version;  // With its patch.
  bool long_term_only = false;
};

struct LiveSubnet {
  std::vector<core::Cidr> ranges;
  std::int64_t addresses_used = 0;
  std::string route_table;  // An id, or empty.
  bool has_nat_gateway = false;
};

struct Peering {
  std::string name;
  core::Cidr range;
};

struct LiveVnet {
  bool exists = false;
  std::string name;
  std::string location;
  std::vector<core::Cidr> ranges;
  ByName<LiveSubnet> subnets;
  std::vector<Peering> peerings;
};

struct Route {
  std::string name;
  core::Cidr range;
  std::string next_hop;  // As `VirtualAppliance`.
};

struct RouteTable {
  bool exists = false;
  bool learns_routes = false;  // From a gateway, by BGP.
  std::vector<Route> routes;
};

// Whether Microsoft Entra ID will let the caller into Kubernetes as an administrator.
struct Admittance {
  bool admitted = false;
  std::string caller;  // Its object id.
};

struct Facts {
  Result<LiveCluster> cluster;
  Fact<std::vector<catalog::Sku>> skus;
  Fact<ByName<Quota>> quotas;  // By family, and `cores` and `lowPriorityCores`.
  Fact<std::vector<OfferedVersion>> versions;
  ByName<Result<bool>> providers;  // Whether each that the cluster needs is registered.
  Fact<Admittance> admittance;
  Fact<LiveVnet> vnet;
  ByName<Result<RouteTable>> route_tables;  // By id: those of the cluster's subnets, and the file's.
  std::string named_route_table;            // The id of the file's.
  ByName<Result<bool>> role_rights;  // Whether the caller may assign roles on each scope that needs one, by name.
};

}  // namespace azkctl::rules
