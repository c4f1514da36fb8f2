// Upgrading a kubeadm control plane in place, a minor at a time:
// kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-upgrade.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "planes/kubeadm/plane.h"
#include "planes/machines/groups.h"
#include "planes/machines/steps.h"
#include "pools/departures.h"
#include "pools/draining.h"
#include "pools/pool.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

std::string upgrade_name(const core::Version& version) { return fmt::format("upgrade-{}", version); }

std::string snapshot_file(const core::Version& version) {
  return fmt::format("/var/backups/azkctl/etcd-before-{}.{}.db", version.major, version.minor);
}

Result<> upgrade_kubelet(const Work& work, const SelfManaged& cluster, const Machine& machine,
                         const bootstrap::Installation& installation) {
  const auto is_it = [&](const kube::Node& node) { return node.name == machine.host; };
  const auto state_of_it = [&]() -> Result<std::string> {
    const kube::Node node = TRY(cluster.api->client().and_then(std::bind_back(kube::get_node, machine.host)));
    return node.ready && core::parse_version(node.version) == installation.kubernetes
               ? ""
               : fmt::format("the kubelet of {} is not yet Ready at version {}", machine.host, installation.kubernetes);
  };
  if (state_of_it() != "") {
    TRY(pools::drain_then(work, *cluster.api, is_it, [&]() -> Result<> {
      TRY(run_script(work.session, machine, bootstrap::upgrade_kubelet(installation)));
      return work.wait_until(std::chrono::minutes(10), state_of_it);
    }));
  }
  return work.retry([&] { return cluster.api->client().and_then(std::bind_back(kube::undo_drain, is_it)); });
}

// The plan may be an old one, and a pool's tag tells its new version before its nodes have it.
Result<> check_upgrade_is_allowed(const Work& work, const SelfManaged& cluster, const core::Version& version) {
  cluster.api->forget_facts();
  const core::Version reached = TRY(core::parse_version(TRY(cluster.api->facts()).version));
  if (version < reached && !version.covers(reached))
    return fail(fmt::format("the control plane has been upgraded to {} since the plan was made", reached));
  for (const kube::Node& node : TRY(pools::list_nodes_with_retries(work, *cluster.api))) {
    const core::Version own = core::parse_version(node.version).value_or(reached);
    if (std::string objection = pools::skew_objection(node.pool, own, version); !objection.empty())
      return fail(objection);
  }
  return {};
}

// No kubelet may be newer than any API server, so the kubelets come last. The first machine settles the patch.
Result<> upgrade_control_plane(const Work& work, const SelfManaged& cluster, const core::Version& version,
                               std::span<const helm::Release> following) {
  const blueprint::MachineGroup& group = cluster.control_plane();
  TRY(check_upgrade_is_allowed(work, cluster, version));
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
    TRY(tag_control_plane(work, cluster, {{marks::upgrading_tag, fmt::to_string(installation.kubernetes)}}));
  }
  for (const Machine& machine : machines) TRY(upgrade_kubelet(work, cluster, machine, installation));
  TRY(upgrade_addons_to_minor(work, cluster, following));  // Once the minor is recorded, a rerun goes on to the next.
  return tag_control_plane(work, cluster,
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

StepId KubeadmPlane::upgrade_step(const blueprint::Site& site) const {
  return {site.id, "bootstrap", upgrade_name(config::kubeadm_version(site.cluster))};
}

StepId add_kubeadm_upgrade(Job& job, const SharedCluster& cluster, const incluster::LocalFiles& files, StepId after) {
  if (!cluster->is_upgraded) return after;
  const blueprint::MachineGroup& group = cluster->control_plane();
  const Json& set = body_in(job.state, group.set);
  const core::Version wanted = config::kubeadm_version(cluster->site.cluster);
  const std::vector<Machine> machines = machines_in(job.state, group);
  Json before = core::text_at(set, marks::running_tag);
  for (const core::Version& version : upgrade_stages(set, wanted)) {
    const std::string reason = fmt::format("kubeadm upgrades it in place; etcd's snapshot goes to {} on {}",
                                           snapshot_file(version), machines.empty() ? group.name : machines[0].host);
    const Json now = fmt::to_string(version);
    engine::Step step = cluster->step(upgrade_name(version), "control plane",
                                      {engine::Action::Roll,
                                       reason,
                                       {{.path = "kubernetesVersion",
                                         .from = std::exchange(before, now),
                                         .to = now,
                                         .origin = "spec.kubernetesVersion"}}});
    step.nodes = *group.pool.count;
    step.resource.exclusion = pools::draining_key(cluster->site);
    pools::declare_departure(job, step, {Departure::Kind::Restarted, pools::nodes_of({group.pool.name})});
    pools::declare_move(job, step, {.kind = rehearsal::Move::Kind::Restart, .pool = group.pool.name});
    const bool is_last = wanted.covers(version);
    const StepId earlier = std::exchange(after, step.key());
    job.steps.add(step, {earlier},
                  [stage = is_last ? cluster : at_version(*cluster, version), version,
                   following = is_last ? std::vector<helm::Release>() : files.releases](const Work& work) {
                    return upgrade_control_plane(work, *stage, version, following);
                  });
    add_backup_before(job, *cluster, backups_of(cluster), {earlier}, after, "upgrade");
  }
  return after;
}

}  // namespace azkctl::planes
