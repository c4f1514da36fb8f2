// What joining a control plane and joining a worker have in common.
#pragma once

#include "bootstrap/kubeadm.h"
#include "planes/machines/live_machines.h"
#include "planes/machines/setup.h"

namespace azkctl::planes {

struct Joining {
  bootstrap::Node node;
  config::TextMap hashes;          // Of what it is given, as labels.
  bootstrap::Admission admission;  // The caller adds the token.

  bootstrap::Script script(const SelfManaged& cluster, const blueprint::MachineGroup& group) const;
};

// Only reads.
Result<Joining> prepare_joining(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Salt& salt);

// The same for a cluster that cannot be asked, and with the version that the file gives.
Result<Joining> describe_node(const SelfManaged& cluster, const blueprint::MachineGroup& group,
                              const bootstrap::Endpoint& endpoint, const Salt& salt);

bootstrap::Guard guard_for(const Session& session, const config::NodePool& pool);

// For a group that has no model to keep a token in.
Result<core::Secret> short_lived_token(const Work& work, const SelfManaged& cluster,
                                       const blueprint::MachineGroup& group);

Result<> join_machine(const Work& work, const SelfManaged& cluster, const Machine& machine,
                      const bootstrap::Script& script);

// The step runs in any case, because machines come and go between a plan and its run.
PlannedAction action_for_joins(std::int64_t waiting);

}  // namespace azkctl::planes
