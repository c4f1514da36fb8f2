// tofu or terraform, at work in one folder.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "job/session.h"

namespace azkctl::provisioner {

inline constexpr std::string_view provisioner_name = "extras/provisioner";

struct TerraformPlan {
  struct Change {
    std::string address;
    std::string type;
    std::string action;  // As "create", "replace" or "delete".
  };
  std::vector<Change> changes;
  std::set<ResourceId> managed;  // What its state has in Azure.

  bool only_creates() const;
};

// When the run is stopped, the program is asked to end, and awaited: killed, it would lose its state.
struct TerraformRun {
  const Session& session;
  process::Program program;
  std::filesystem::path workspace;

  Result<> init() const;
  Result<TerraformPlan> plan(bool destroys) const;
  Result<> apply(bool destroys) const;

  // Empty if the state has none of this name.
  Result<std::string> output(const std::string& name) const;
};

}  // namespace azkctl::provisioner
