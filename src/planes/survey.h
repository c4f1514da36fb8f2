// Reading what exists. With no state file, this is how a run learns where the last one stopped.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "base/core/azure_types.h"
#include "job/batch_reader.h"

namespace azkctl::planes {

// There may be hundreds of these, so they are read by the list.
inline constexpr std::array listed_types{types::scale_set, types::availability_set, types::vm, types::nic};

// Gathers a State. Its reads run side by side, and each is made once.
class Survey {
 public:
  explicit Survey(const Session& session) : reader_(session) {}

  // The clusters, their pools, groups and role assignments, and whatever else carries their mark.
  Result<> find(std::span<const Target> targets);

  // What else the graph names. Call it after `find`.
  Result<> complete(const engine::Graph& graph);

  const engine::State& state() const { return state_; }

  // Everything in the clusters' groups, whoever's it is.
  const engine::State& contents() const { return contents_; }

 private:
  void read(const ResourceId& id);
  void read_at_version(const ResourceId& id, const std::string& api_version);
  void read_claimed(const std::set<std::string>& owners);
  void read_list(const std::string& path, engine::State& into, std::function<void()> if_forbidden = {});
  void read_roles(const Target& target);
  void read_one(const ResourceId& id, const std::string& path);
  Result<> finish();

  BatchReader reader_;
  std::set<std::string, core::LessIgnoringCase> asked_;
  std::set<ResourceId> closed_subscriptions_;  // Those whose role assignments we may not list.
  engine::State state_;
  engine::State contents_;
  std::optional<Error> error_;
};

}  // namespace azkctl::planes
