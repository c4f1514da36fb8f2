// What one run has seen of the resources that have no ETag, as AKS's. By that it tells an old read from a new one, and
// finds out that someone else has come between its plan and a write.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "engine/diff.h"

namespace azkctl::arm {

// A body is null where the resource was absent. Safe to use from many threads.
class Sightings {
 public:
  explicit Sightings(engine::State planned) : seen_(std::move(planned)) {}

  // This run has made the resource so, or has found it as it wants it.
  void accept(const ResourceId& id, const core::Document& body);

  // A write of this run has changed the resource, which no read is to show like this again.
  void supersede(const ResourceId& id, const core::Document& before);
  bool is_superseded(const ResourceId& id, const Json& body) const;

  // A write of this cluster has named its pools, which are taken as they are found.
  void trust_pools_of(const ResourceId& cluster);

  // These fail if someone else has changed an AKS cluster or pool: the first in any place that the resource declares,
  // and the second only where the write would then undo that.
  Result<> check_undisturbed(const engine::Resource& resource, const Json& live) const;
  Result<> check_undisturbed(const engine::Resource& resource, const Json& live, const engine::Diff& to_write) const;

 private:
  Result<> check_places(const engine::Resource& resource, const Json& live, std::vector<std::string> pointers) const;

  mutable std::mutex mutex_;
  engine::State seen_;
  std::map<ResourceId, std::vector<core::Document>> superseded_;
  std::set<ResourceId> trusted_;
  std::set<ResourceId> accepted_;
};

}  // namespace azkctl::arm
