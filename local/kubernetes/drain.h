// AKS's drain of one node: a cordon, and then evictions until the pods have left or its time is up.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

enum class Eviction {
  ByBudget,  // Through the eviction API.
  Forced,    // The pods are deleted.
  None,      // The pods stay, and end with their node.
};

// A drain fails only when both limits have passed.
struct DrainLimits {
  core::Duration in_all{};
  core::Duration since_progress{};  // Since a pod last left. A busy host may be slower than the cloud's scaled time.
};

class Drain {
 public:
  enum class State { Going, Empty, Blocked };

  Drain(std::string node, Eviction eviction, DrainLimits limits, core::Time now);

  // Asks each pod that is still there to leave.
  Result<State> step(const Site& site);

  const std::string& node() const { return node_; }
  const Error& failure() const { return failure_; }  // As AKS reports it, once the drain is blocked.

 private:
  Json pods_to_move(Json pods);
  Result<> ask_to_leave(const Site& site, const Json& pod) const;

  std::string node_;
  Eviction eviction_;
  DrainLimits limits_;
  core::Time start_;
  core::Time progress_;
  std::optional<std::set<std::string>> first_pods_;  // By uid.
  std::size_t pods_left_ = 0;
  Error failure_;
};

// A node that is gone is no error.
Result<> set_cordon(const Site& site, const std::string& node, bool is_cordoned);

}  // namespace azkctl::local::kubernetes
