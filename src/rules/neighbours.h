// What the clusters of one file share: a management cluster, a VNet, names that must be unique.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/core/text.h"
#include "config/cluster.h"

namespace azkctl::rules {

// A subnet whose range is known.
struct KnownSubnet {
  std::string name;
  core::Cidr cidr;
  std::string path;                          // Of its range. Empty if it is no line of the file.
  const config::Cluster* cluster = nullptr;  // Null if only Azure knows of it.
};

// The subnets that a cluster makes, or that AKS makes for it.
std::vector<KnownSubnet> new_subnets(const config::Cluster& cluster);

class KnownVnet {
 public:
  std::optional<core::Cidr> cidr;
  const config::Cluster* maker = nullptr;  // Null if it exists already.

  // Of two subnets that overlap, the first stays.
  void add(KnownSubnet subnet);
  const KnownSubnet* overlapping(core::Cidr range) const;

  // The first range of this length in `space` that overlaps neither `avoid` nor a subnet other than `moving`.
  std::optional<core::Cidr> free_range(core::Cidr space, int prefix, std::span<const core::Cidr> avoid,
                                       const KnownSubnet* moving = nullptr) const;

 private:
  std::map<core::Ipv4, KnownSubnet> subnets_;  // By last address.
};

class Neighbours {
 public:
  explicit Neighbours(std::span<const config::Cluster> clusters);

  // Null unless the cluster is hosted by one of this file.
  const config::Cluster* management_of(const config::Cluster& cluster) const;

  std::vector<const config::Cluster*> tenants_of(const config::Cluster& management) const;

  const KnownVnet& vnet_of(const config::Cluster& cluster) const { return *vnet_by_cluster_.at(&cluster); }

  // Takes a name in the cluster's subscription. Returns the other cluster that took it before, or null.
  const config::Cluster* claim(const config::Cluster& cluster, std::string_view name);

 private:
  std::string vnet_key(const config::Cluster& cluster) const;

  std::map<std::string, const config::Cluster*, core::LessIgnoringCase> by_name_;
  std::map<std::string, const config::Cluster*, core::LessIgnoringCase> claims_;
  std::multimap<const config::Cluster*, const config::Cluster*> tenants_;
  std::map<std::string, KnownVnet, core::LessIgnoringCase> vnets_;
  std::map<const config::Cluster*, const KnownVnet*> vnet_by_cluster_;
};

}  // namespace azkctl::rules
