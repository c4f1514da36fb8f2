#include "lifecycle/kubeadm_upgrade.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/creation_settings.h"
#include "config/defaults.h"
#include "core/marks.h"
#include "lifecycle/built_in_addons.h"
#include "lifecycle/departures.h"
#include "lifecycle/draining.h"
#include "lifecycle/machine_growth.h"
#include "lifecycle/machine_readiness.h"
#include "lifecycle/run_command.h"
#include "lifecycle/skew.h"

namespace azkctl::lifecycle {
namespace {

std::optional<core::Version> tagged_version(const Json& set, const char* tag) {
  const Result<core::Version> version = core::parse_version(core::text_at(set, tag));
  return version ? std::optional(*version) : std::nullopt;
}

// The versions that the control plane is yet to be given. One that an earlier run began comes first.
std::vector<core::Version> stages(const Json& set, const core::Version& wanted) {
  std::vector<core::Version> versions;
  std::optional<core::Version> reached = tagged_version(set, marks::running_tag);
  if (const auto begun = tagged_version(set, marks::upgrading_tag)) versions.push_back(*(reached = begun));
  if (!reached || wanted.covers(*reached) || wanted < *reached) return versions;
  for (int minor = reached->minor + 1; minor < wanted.minor; ++minor) versions.push_back({wanted.major, minor});
  versions.push_back(wanted);
  return versions;
}

std::string snapshot_file(const core::Version& version) {
  return fmt::format("/var/backups/azkctl/etcd-before-{}.{}.db", version.major, version.minor);
}

Result<> record(const Work& work, const SelfManaged& cluster, const std::map<std::string, Json>& tags) {
  Json patch;
  for (const auto& [pointer, value] : tags) core::put(patch, pointer, value);
  TRY(work.driver.amend({.id = cluster.control_plane().set, .owner = cluster.site.owner}, patch));
  cluster.api->forget_facts();
  return {};
}

Result<> upgrade_kubelet(const Work& work, const SelfManaged& cluster, const Machine& machine,
                         const bootstrap::Installation& installation) {
  const auto is_it = [&](const kube::Node& node) { return node.name == machine.host; };
  const auto state_of_it = [&]() -> Result<std::string> {
    const kube::Node node = TRY(cluster.api->client().and_then(std::bind_back(kube::get_node, machine.host)));
    return node.ready && core::parse_version(node.version) == installation.kubernetes
               ? ""
               : fmt::format("the kubelet of {} is to be Ready at {}", machine.host, installation.kubernetes);
  };
  if (state_of_it() != "") {
    TRY(drain_then(work, *cluster.api, is_it, [&]() -> Result<> {
      TRY(run_script(work.session, machine, bootstrap::upgrade_kubelet(installation)));
      return work.wait_until(std::chrono::minutes(10), state_of_it);
    }));
  }
  return work.persist([&] { return cluster.api->client().and_then(std::bind_back(kube::undo_drain, is_it)); });
}

// The plan may be an old one, and a pool's tag tells its new version before its nodes have it.
Result<> check_way_is_clear(const Work& work, const SelfManaged& cluster, const core::Version& version) {
  cluster.api->forget_facts();
  const core::Version reached = TRY(core::parse_version(TRY(cluster.api->facts()).version));
  if (version < reached && !version.covers(reached))
    return fail(fmt::format("it has been upgraded to {} since the plan", reached));
  for (const kube::Node& node : TRY(list_nodes_patiently(work, *cluster.api))) {
    const core::Version own = core::parse_version(node.version).value_or(reached);
    if (std::string objection = skew_objection(node.pool, own, version); !objection.empty()) return fail(objection);
  }
  return {};
}

// No kubelet may be newer than any API server, so the kubelets come last. The first machine settles the patch.
Result<> upgrade_control_plane(const Work& work, const SelfManaged& cluster, const core::Version& version) {
  const blueprint::MachineGroup& group = cluster.control_plane();
  TRY(check_way_is_clear(work, cluster, version));
  TRY(await_machines(work, cluster, group, [](const Machine&) { return true; }));
  const std::vector<Machine> machines = TRY(settled_machines(work, group.set));
  bootstrap::Installation installation = blueprint::installation(cluster.site, group);
  installation.kubernetes = version;
  for (const Machine& machine : machines) {
    const bool is_first = &machine == &machines.front();
    work.tell("kubeadm upgrade on " + machine.host);
    const std::string output = TRY(
        run_script(work.session, machine, bootstrap::upgrade(installation, is_first ? snapshot_file(version) : "")));
    if (!is_first) continue;
    work.tell(fmt::format("etcd's snapshot is {} on {}", snapshot_file(version), machine.host));
    installation.kubernetes = TRY(core::parse_version(core::trim(output)));
    TRY(record(work, cluster, {{marks::upgrading_tag, fmt::to_string(installation.kubernetes)}}));
  }
  for (const Machine& machine : machines) TRY(upgrade_kubelet(work, cluster, machine, installation));
  return record(work, cluster,
                {{marks::version_tag, fmt::to_string(config::kubeadm_version(cluster.site.cluster))},
                 {marks::running_tag, fmt::to_string(installation.kubernetes)},
                 {marks::upgrading_tag, nullptr}});
}

// The cluster as a file with this version would describe it.
SharedCluster at_version(const SelfManaged& cluster, const core::Version& version) {
  Target target = cluster.target;
  target.cluster.kubernetes_version = version;
  return std::make_shared<SelfManaged>(cluster.session, std::move(target), cluster.api);
}

}  // namespace

std::string version_refusal(const engine::State& state, const blueprint::Site& site) {
  const Json& set = blueprint::creation_record(site, state);
  const core::Version wanted = config::kubeadm_version(site.cluster);
  std::optional<core::Version> reached = tagged_version(set, marks::upgrading_tag);
  if (!reached) reached = tagged_version(set, marks::running_tag);
  if (!reached) return {};
  if (wanted < *reached && !wanted.covers(*reached))
    return fmt::format(
        "spec.kubernetesVersion cannot change from {} to {}: Kubernetes cannot be downgraded; write the "
        "version that runs, or none",
        *reached, wanted);

  const core::Version plane = wanted.covers(*reached) ? *reached : wanted;
  std::vector<std::pair<std::string, core::Version>> pools;
  for (const config::NodePool& pool : site.cluster.node_pools) {
    if (pool.kubernetes_version) pools.emplace_back(pool.name, *pool.kubernetes_version);
  }
  // Pools follow only once the control plane has arrived.
  for (const LiveGroup& group : live_groups(state, site)) {
    const auto version = tagged_version(body_in(state, group.id), marks::version_tag);
    if (version && group.pool != config::control_plane_pool && plane != *reached)
      pools.emplace_back(group.pool, *version);
  }
  for (const auto& [name, version] : pools) {
    if (std::string objection = skew_objection(name, version, plane); !objection.empty()) return objection;
  }
  return {};
}

bool needs_upgrade(const engine::State& state, const blueprint::Site& site) {
  return !stages(blueprint::creation_record(site, state), config::kubeadm_version(site.cluster)).empty();
}

ResourceId add_kubeadm_upgrade(Job& job, const SharedCluster& cluster, const LocalFiles& files, ResourceId after) {
  const blueprint::MachineGroup& group = cluster->control_plane();
  const Json& set = body_in(job.state, group.set);
  const core::Version wanted = config::kubeadm_version(cluster->site.cluster);
  const std::vector<Machine> machines = machines_in(job.state, group);
  Json before = core::text_at(set, marks::running_tag);
  for (const core::Version& version : stages(set, wanted)) {
    const std::string reason = fmt::format("kubeadm upgrades it in place; etcd's snapshot goes to {} on {}",
                                           snapshot_file(version), machines.empty() ? group.name : machines[0].host);
    const Json now = fmt::to_string(version);
    engine::Step step = cluster->step(
        fmt::format("upgrade-{}", version), "control plane",
        {engine::Action::Roll, reason, {{"kubernetesVersion", std::exchange(before, now), now}}}, {after});
    step.nodes = *group.pool.count;
    step.resource.exclusion = draining_key(cluster->site);
    declare_departure(job, step, {Departure::Kind::Restarted, nodes_of({group.pool.name})});
    after = step.id;
    const bool is_last = wanted.covers(version);
    job.add(std::move(step),
            [stage = is_last ? cluster : at_version(*cluster, version), version, is_last,
             releases = files.releases](const Work& work) -> Result<> {
              TRY(upgrade_control_plane(work, *stage, version));
              return is_last ? Result<>() : follow_minor(work, *stage, releases);
            });
  }
  return after;
}

}  // namespace azkctl::lifecycle
