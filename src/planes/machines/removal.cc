// Taking machines away, drained first.

#include <ranges>

#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "planes/machines/groups.h"
#include "planes/machines/join_tokens.h"
#include "planes/machines/plane.h"
#include "pools/departures.h"
#include "pools/draining.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

std::vector<std::string> hosts_of(const std::vector<Machine>& machines) {
  return machines | std::views::transform(&Machine::host) | std::ranges::to<std::vector>();
}

engine::Step part_deletion(const engine::Resource& resource) {
  return {.action = engine::Action::Delete, .resource = resource, .id = resource.id};
}

// Each VM, and then the NIC of its name.
Result<> delete_vms(const Work& work, const std::string& owner, const ResourceId& set,
                    const std::vector<Machine>& machines) {
  engine::Plan plan;
  for (const Machine& machine : machines) {
    const ResourceId nic = machine.id.group().provided(types::nic, machine.id.name());
    plan.steps.add(part_deletion({.id = machine.id, .owner = owner}));
    plan.steps.add(part_deletion({.id = nic, .owner = owner}), {machine.id});
  }
  return work.run_within(plan, set);
}

Result<> delete_instances(const Work& work, const ResourceId& set, std::vector<Machine> machines) {
  Error last;
  // Azure refuses the whole request if one of them is gone, as after an eviction or a reply that was lost.
  for (int tries = 3; tries > 0; --tries) {
    Json names = Json::array();
    for (const Machine& machine : machines) names.push_back(machine.id.name());
    const Result<core::Document> done = work.session.arm.run(
        {.method = "POST", .path = arm::path_of(set, "/delete"), .body = Json{{"instanceIds", names}}},
        TRY(work.pass.permit(set)));
    if (done) return {};
    last = done.error();
    const std::vector<Machine> left = TRY(settled_machines(work, set));
    const auto is_gone = [&](const Machine& each) { return !std::ranges::contains(left, each.id, &Machine::id); };
    const bool some_are_gone = std::erase_if(machines, is_gone) > 0;
    if (machines.empty()) return {};
    if (some_are_gone) continue;
    if (last.code != "InvalidParameter") break;
    TRY(work.session.arm.channel().pause(std::chrono::seconds(10)));  // The list may still show one that is gone.
  }
  return std::unexpected(last);
}

std::vector<Machine> beyond(int count, const blueprint::MachineGroup& group, std::vector<Machine> machines,
                            const std::vector<kube::Node>& nodes) {
  sort_for_removal(machines, nodes);
  if (group.has_model) machines.resize(std::max<std::ptrdiff_t>(0, std::ssize(machines) - count));
  const std::vector<std::string> staying = blueprint::machine_names(group);
  std::erase_if(machines, [&](const Machine& machine) { return std::ranges::contains(staying, machine.host); });
  return machines;
}

Result<> forget_tokens(const Work& work, ClusterApi& api, const std::string& pool) {
  return work.retry([&]() -> Result<> { return delete_tokens(TRY(api.client()), pool); });
}

// The pool's NICs whose VMs an earlier run has deleted.
Result<> delete_spare_nics(const Work& work, const blueprint::Site& site, const std::string& pool,
                           const ResourceId& set) {
  engine::Plan plan;
  for (const core::Document& nic : TRY(work.session.arm.list(arm::list_path(site.group, types::nic)))) {
    const engine::Resource resource{.id = ResourceId(core::text_at(*nic, "/id")), .owner = site.owner};
    if (blueprint::pool_of(*nic) == pool && engine::ownership_conflict(resource, *nic, {}).empty())
      plan.steps.add(part_deletion(resource));
  }
  return work.run_within(plan, set);
}

// For the step that deletes a worker's VM or a pool's set. It takes the Nodes along, and with a set the pool's tokens.
Task machine_deletion(std::shared_ptr<ClusterApi> api, std::string pool) {
  return [api = std::move(api), pool = std::move(pool)](const Work& work) -> Result<> {
    const ResourceId& id = work.step.id;
    const auto remove = [&] { return work.carry_out(); };
    if (id.is_a(types::vm)) return pools::retire_nodes(work, *api, {core::lower(id.name())}, remove);
    TRY(forget_tokens(work, *api, pool));
    return pools::retire_nodes(work, *api, hosts_of(machines_in(TRY(read_machines(work.session, id)), id)), remove);
  };
}

}  // namespace

void sort_for_removal(std::vector<Machine>& machines, const std::vector<kube::Node>& nodes) {
  std::ranges::sort(machines, std::greater(), [&](const Machine& machine) {
    const kube::Node* node = node_of(machine, nodes);
    return std::tuple(node != nullptr && node->cordoned_by_us, node == nullptr || !node->ready, machine.created,
                      machine.host);
  });
}

Result<> delete_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines) {
  return group.has_model ? delete_instances(work, group.set, machines)
                         : delete_vms(work, cluster.site.owner, group.set, machines);
}

Result<> remove_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines) {
  const bool is_control_plane = group.duty == blueprint::MachineRole::ControlPlane;
  if (is_control_plane && machines.size() > 1) {
    for (const Machine& machine : machines) TRY(remove_machines(work, cluster, group, {machine}));
    return {};
  }
  work.tell("removing " + core::join(hosts_of(machines), ", "));
  return pools::retire_nodes(work, *cluster.api, hosts_of(machines), [&]() -> Result<> {
    if (is_control_plane) TRY(trim_etcd(work, cluster, machines[0].host));
    return delete_machines(work, cluster, group, machines);
  });
}

Result<> shrink_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count) {
  std::vector<Machine> surplus = TRY(settled_machines(work, group.set));
  if (std::ssize(surplus) <= count) return {};
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  surplus = beyond(count, group, std::move(surplus), nodes);
  TRY(await_machines(work, cluster, group, [&](const Machine& machine) {
    return node_of(machine, nodes) != nullptr && !std::ranges::contains(surplus, machine.id, &Machine::id);
  }));
  return remove_machines(work, cluster, group, surplus);
}

NodePick surplus_of(const Job& job, const blueprint::MachineGroup& group, int count) {
  return [machines = machines_in(job.state, group.set), &group, count](const std::vector<kube::Node>& nodes) {
    return pools::nodes_named(hosts_of(beyond(count, group, machines, nodes)))(nodes);
  };
}

Result<> remove_set(const Work& work, ClusterApi& api, const blueprint::Site& site, const std::string& pool,
                    const ResourceId& set) {
  const std::vector<Machine> machines = TRY(settled_machines(work, set));
  return pools::retire_nodes(work, api, hosts_of(machines), [&]() -> Result<> {
    TRY(forget_tokens(work, api, pool));
    if (set.is_a(types::availability_set)) {
      TRY(delete_vms(work, site.owner, set, machines));
      TRY(delete_spare_nics(work, site, pool, set));
    }
    return work.remove({.id = set, .owner = site.owner});
  });
}

void MachinePlane::add_removal(Job& job, const Session& session, const blueprint::Site& site, engine::Step deletion,
                               bool drains) const {
  const ResourceId id = deletion.id;
  const std::string pool = blueprint::pool_of(body_in(job.state, id));
  // Only the renewal may delete a member of etcd, which it takes out first.
  if (pool == config::control_plane_pool && id.is_a(types::vm) && drains) return;

  engine::Step& step = job.steps.add(std::move(deletion));
  const bool holds_nodes = (id.is_a(types::vm) || id.is_a(types::scale_set)) && pool != config::bastion_pool;
  if (holds_nodes || pool == config::control_plane_pool) job.steps.order(job.steps.planned({readiness_id(site)}), id);
  if (!holds_nodes) return;
  step.reason += drains ? "; it is " + job.draining.in_words() : "; it is not drained, because of --infra-only";
  pools::declare_departure(job, step, {Departure::Kind::Removed, nodes_on(job.state, id)});
  pools::declare_move(job, step, {.kind = rehearsal::Move::Kind::Remove, .pool = pool, .manner = {.drains = drains}},
                      id.is_a(types::vm) ? nodes_on(job.state, id) : NodePick());
  if (drains) step.task = machine_deletion(api_of(job, session, site), pool);
}

}  // namespace azkctl::planes
