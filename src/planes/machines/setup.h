// Keeping the setup of bootstrap/setup.h true to the file. A label on each Node has a hash of what its machine has.
#pragma once

#include <span>
#include <string>

#include "bootstrap/setup.h"
#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// Anyone may read a label, so where the file has secrets, a random value from a Secret goes into each hash.
struct Salt {
  bool is_needed = false;
  core::Secret value;  // Empty while the cluster has none.

  // If the value is lacking, it is one that no label matches.
  std::string hash(std::string_view text) const;
  static bool matches(const std::string& label, const std::string& hash);
};
Salt salt_of_new_cluster(const SelfManaged& cluster);
Result<Salt> read_salt(const SelfManaged& cluster);
Result<Salt> make_salt(const Work& work, const SelfManaged& cluster);

struct Setup {
  bootstrap::Files files;
  std::string hash;
};
Result<Setup> setup_of(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Salt& salt);

enum class Trust { Labels, Nothing };

// Of the machines of these groups that have joined and report.
Result<> set_up_machines(const Work& work, const SelfManaged& cluster, std::span<const blueprint::MachineGroup> groups,
                         Trust trust = Trust::Labels);

// The step for the control plane's machines, or for the workers.
Result<StepId> add_setup(Job& job, const SharedCluster& cluster, blueprint::MachineRole duty, const StepIds& after);

// The step that gives the bastion the file's SSH key, if it has another. A private API may be reached through it.
StepIds add_bastion_key(Job& job, const SharedCluster& cluster);

}  // namespace azkctl::planes
