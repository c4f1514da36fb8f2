#include "planes/machines/self_managed.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "config/defaults.h"

namespace azkctl::planes {

SelfManaged::SelfManaged(const Session& run, Target described, std::shared_ptr<MachineApi> access)
    : session(run),
      target(std::move(described)),
      site(target.site()),
      groups(blueprint::machine_groups(site)),
      api(std::move(access)) {
  std::erase_if(groups, [](const blueprint::MachineGroup& group) { return group.duty == blueprint::Duty::Bastion; });
}

StepIds steps_of(const blueprint::MachineGroup& group) {
  StepIds steps{group.set};
  for (const std::string& name : blueprint::machine_names(group))
    steps.emplace_back(group.set.group().provided(types::vm, name));
  return steps;
}

StepId sign_in_id(const blueprint::Site& site) { return {site.id, "bootstrap", "sign-in"}; }

StepId control_plane_id(const SelfManaged& cluster) {
  return cluster.step_id(fmt::format("join-{}", config::control_plane_pool));
}

// A load balancer takes a moment to find a new API server healthy.
Result<> reach_api(const Work& work, const SelfManaged& cluster, bool is_new) {
  using namespace std::chrono_literals;
  TRY(cluster.api->sign_in());
  const config::Cluster& described = cluster.site.cluster;
  const bool is_private = config::is_private(described);
  const core::Duration timeout = !is_new ? 20s : is_private ? 45s : 3min;
  const Result<> answered = work.wait_until(timeout, [&]() -> Result<std::string> {
    const kube::Client client = TRY(cluster.api->client());
    TRY(client.get("/version"));
    return "";
  });
  if (answered) return work.take_lease(*cluster.api);
  if (!is_out_of_reach(answered.error())) return answered;
  if (!is_private) return fail(answered.error().message, "is this machine's address in controlPlane.authorizedRanges?");
  return fail(
      "the API is internal, and does not answer from here: " + answered.error().message,
      fmt::format("the machines exist; run the same command from a machine in or peered with the VNet {}, or {}",
                  cluster.site.vnet.name(),
                  described.bastion ? "from an address in bastion.allowedRanges, with ssh.privateKeyFile set"
                                    : "add a bastion and an ssh key to the file"));
}

}  // namespace azkctl::planes
