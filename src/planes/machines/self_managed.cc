#include "planes/machines/self_managed.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/live_values.h"
#include "blueprint/machines/creation_settings.h"
#include "config/defaults.h"
#include "planes/machines/live_machines.h"
#include "pools/pool.h"

namespace azkctl::planes {

SelfManaged::SelfManaged(const Session& run, Target described, std::shared_ptr<MachineApi> access)
    : session(run),
      target(std::move(described)),
      site(target.site()),
      groups(blueprint::machine_groups(site)),
      api(std::move(access)) {
  std::erase_if(groups,
                [](const blueprint::MachineGroup& group) { return group.duty == blueprint::MachineRole::Bastion; });
}

StepIds steps_of(const blueprint::MachineGroup& group) {
  StepIds steps{group.set};
  for (const std::string& name : blueprint::machine_names(group))
    steps.emplace_back(group.set.group().provided(types::vm, name));
  return steps;
}

Result<> tag_control_plane(const Work& work, const SelfManaged& cluster, const std::map<std::string, Json>& tags) {
  Json patch;
  for (const auto& [pointer, value] : tags) core::put(patch, pointer, value);
  TRY(work.driver.amend({.id = cluster.record(), .owner = cluster.site.owner}, patch));
  cluster.api->forget_facts();
  return {};
}

StepIds role_steps(const Job& job, const blueprint::Site& site) {
  StepIds steps;
  for (const engine::Step& step : job.steps) {
    if (step.resource.owner == site.owner && step.id.is_a(types::role_assignment)) steps.push_back(step.key());
  }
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
  const char* if_lost = is_new || cluster.is_hosted() ? "" : "; if etcd has lost its majority, run `azkctl restore`";
  if (!is_out_of_reach(answered.error()))
    return fail(answered.error().message + if_lost, answered.error().help, answered.error().code);
  if (!is_private)
    return fail(answered.error().message + if_lost, "is this machine's address in controlPlane.authorizedRanges?");
  return fail(
      "the API is internal, and does not answer from here: " + answered.error().message,
      fmt::format("the machines exist; run the same command from a machine in or peered with the VNet {}, or {}",
                  cluster.site.vnet.name(),
                  described.bastion ? "from an address in bastion.allowedRanges, with ssh.privateKeyFile set"
                                    : "add a bastion and an ssh key to the file"));
}

std::vector<core::Version> upgrade_stages(const Json& set, const core::Version& wanted) {
  std::vector<core::Version> versions;
  std::optional<core::Version> reached = blueprint::version_at(set, marks::running_tag);
  if (const auto begun = blueprint::version_at(set, marks::upgrading_tag)) versions.push_back(*(reached = begun));
  if (!reached || wanted.covers(*reached) || wanted < *reached) return versions;
  for (int minor = reached->minor + 1; minor < wanted.minor; ++minor) versions.push_back({wanted.major, minor});
  versions.push_back(wanted);
  return versions;
}

std::string version_refusal(const engine::State& state, const blueprint::Site& site) {
  const Json& set = blueprint::creation_record(site, state);
  const core::Version wanted = config::kubeadm_version(site.cluster);
  std::optional<core::Version> reached = blueprint::version_at(set, marks::upgrading_tag);
  if (!reached) reached = blueprint::version_at(set, marks::running_tag);
  if (!reached) return {};
  if (wanted < *reached && !wanted.covers(*reached))
    return fmt::format(
        "spec.kubernetesVersion cannot change from {} to {}: Kubernetes cannot be downgraded; write the version that "
        "runs now, or leave the key out",
        *reached, wanted);

  const core::Version plane = wanted.covers(*reached) ? *reached : wanted;
  std::vector<std::pair<std::string, core::Version>> pools;
  for (const config::NodePool& pool : site.cluster.node_pools) {
    if (pool.kubernetes_version) pools.emplace_back(pool.name, *pool.kubernetes_version);
  }
  // Pools follow only once the control plane has arrived.
  for (const LiveGroup& group : live_groups(state, site)) {
    const auto version = blueprint::version_at(body_in(state, group.id), marks::version_tag);
    if (version && group.pool != config::control_plane_pool && plane != *reached)
      pools.emplace_back(group.pool, *version);
  }
  for (const auto& [name, version] : pools) {
    if (std::string objection = pools::skew_objection(name, version, plane); !objection.empty()) return objection;
  }
  return {};
}

bool needs_upgrade(const engine::State& state, const blueprint::Site& site) {
  return !upgrade_stages(blueprint::creation_record(site, state), config::kubeadm_version(site.cluster)).empty();
}

}  // namespace azkctl::planes
