// Giving a group of machines new ones in its own set, a few at a time: for a new version or size, for `roll`, and in
// place of dead ones. New ones are Ready before old ones are drained. A control plane also shrinks this way.
//
// The write that outdates a set's machines also tags it `azkctl-renew: COUNT`. Once its model is final, the tag becomes
// COUNT@TIME, and the machines that were made up to that time go. The time is Azure's, so no clock of ours matters.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "config/defaults.h"
#include "planes/machines/groups.h"
#include "planes/machines/steps.h"
#include "pools/departures.h"
#include "pools/draining.h"
#include "pools/pool.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

// Kubernetes itself gives a node's pods up after so long.
constexpr auto longest_silence = std::chrono::minutes(5);

const std::string renewal_pointer = core::child_pointer("/tags", marks::renewal_tag);

struct Renewal {
  SharedCluster cluster;
  const blueprint::MachineGroup& group;
  engine::Resource set;
  int count = 0;
  std::set<std::pair<ResourceId, core::Time>> differing;  // VMs of ours that differ from the file.

  bool is_control_plane() const { return group.duty == blueprint::MachineRole::ControlPlane; }

  int surge() const {
    const workload::Share most = rehearsal::share_of(config::max_surge(group.pool).value_or(config::Surge()));
    return is_control_plane() ? 1 : std::max(static_cast<int>(most.of(count)), 1);
  }
};

bool does_no_work(const kube::Node* node, core::Time now) {
  return node == nullptr || (node->is_silent && (node->cordoned_by_us || now - node->changed >= longest_silence));
}

// A silent worker is only asked to join again.
bool is_dead(const Renewal& renewal, const Machine& machine, const std::vector<kube::Node>& nodes) {
  const kube::Node* node = node_of(machine, nodes);
  if (node == nullptr) return machine.status == engine::Status::Failed;
  return renewal.is_control_plane() && does_no_work(node, renewal.cluster->session.clock.now());
}

// A silent kubelet may have a sound member of etcd beside it, so several at once are no reason to delete any.
Result<> check_majority(const std::vector<Machine>& machines, const std::vector<kube::Node>& nodes) {
  int members = 0;
  int ready = 0;
  for (const Machine& machine : machines) {
    const kube::Node* node = node_of(machine, nodes);
    if (node == nullptr || (node->cordoned_by_us && !node->ready)) continue;
    ++members;
    ready += node->ready ? 1 : 0;
  }
  if (2 * ready > members) return {};
  return fail(
      fmt::format("only {} of its {} nodes are Ready, so no machine is replaced", ready, members),
      "bring back etcd's majority first, by starting the other nodes' VMs or kubelets, or run `azkctl restore`");
}

// Machines that were made up to then are outdated.
Result<std::optional<core::Time>> fix_cutoff(const Work& work, const Renewal& renewal) {
  const std::string mark = core::text_at(*TRY(work.driver.amend(renewal.set, Json::object())), renewal_pointer);
  if (mark.empty()) return std::nullopt;
  if (mark.contains('@')) return core::parse_timestamp(mark.substr(mark.find('@') + 1));
  core::Time newest;
  for (const Machine& machine : TRY(settled_machines(work, renewal.set.id))) newest = std::max(newest, machine.created);
  TRY(work.driver.amend(renewal.set,
                        {{"tags", {{marks::renewal_tag, fmt::format("{}@{}", mark, core::timestamp(newest))}}}}));
  return newest;
}

// One round. Returns how many old machines it has found.
Result<int> renew_some(const Work& work, Renewal& renewal, const std::function<bool(const Machine&)>& is_outdated) {
  const SelfManaged& cluster = *renewal.cluster;
  const std::vector<Machine> machines = TRY(settled_machines(work, renewal.set.id));
  std::vector<Machine> old = machines;
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  std::erase_if(old, [&](const Machine& each) { return !is_outdated(each) && !is_dead(renewal, each, nodes); });
  const auto found = static_cast<int>(old.size());
  if (found == 0) return 0;

  // These need no successor first, and etcd must lose a dead member before it gains one.
  std::vector<Machine> idle = old;
  std::erase_if(idle,
                [&](const Machine& each) { return !does_no_work(node_of(each, nodes), work.session.clock.now()); });
  if (!idle.empty() && renewal.is_control_plane()) TRY(check_majority(machines, nodes));
  if (!idle.empty()) return remove_machines(work, cluster, renewal.group, idle).transform([&] { return found; });

  const int surge = std::min(renewal.surge(), found);
  if (renewal.group.pool.autoscale) renewal.count = std::max(renewal.count, static_cast<int>(machines.size()) - surge);
  work.tell(fmt::format("{} left to replace; adding {}", core::counted(found, "old machine"), surge));
  TRY(grow(work, cluster, renewal.group, renewal.count + surge));
  TRY(await_machines(work, cluster, renewal.group, std::not_fn(is_outdated)));
  // Azure may have evicted a new one meanwhile.
  if (std::ssize(TRY(settled_machines(work, renewal.set.id))) < renewal.count + surge) return found;
  sort_for_removal(old, nodes);
  old.resize(surge);
  return remove_machines(work, cluster, renewal.group, old).transform([&] { return found; });
}

Result<> renew(const Work& work, Renewal renewal) {
  const std::optional<core::Time> cutoff = TRY(fix_cutoff(work, renewal));
  const auto is_outdated = [&](const Machine& machine) {
    return (cutoff && machine.created <= *cutoff) || renewal.differing.contains({machine.id, machine.created});
  };
  constexpr int most_idle_rounds = 5;
  int fewest = std::numeric_limits<int>::max();
  for (int idle_rounds = 0; fewest > 0;) {
    const int found = TRY(renew_some(work, renewal, is_outdated));
    idle_rounds = found < fewest ? 0 : idle_rounds + 1;
    fewest = std::min(fewest, found);
    if (idle_rounds == most_idle_rounds)
      return fail("the new machines keep disappearing",
                  "check whether Azure evicts them or the autoscaler removes them");
  }
  TRY(grow(work, *renewal.cluster, renewal.group, renewal.count));
  if (!renewal.group.pool.autoscale) TRY(shrink_group(work, *renewal.cluster, renewal.group, renewal.count));
  TRY(work.driver.amend(renewal.set, {{"tags", {{marks::renewal_tag, nullptr}}}}));
  return {};
}

// While machines are renewed, the set's capacity has their surge in it.
int final_count(const blueprint::MachineGroup& group, const engine::Step& step, const Json& live) {
  if (!group.has_model) return config::initial_count(group.pool);
  if (const engine::FieldChange* change = step.change_at("/sku/capacity"))
    return static_cast<int>(core::integer_at(*change->to, ""));
  const std::string mark = core::text_at(live, renewal_pointer);
  const std::int64_t had =
      core::parse_integer(mark.substr(0, mark.find('@'))).value_or(core::integer_at(live, "/sku/capacity"));
  return pools::starting_count(group.pool, static_cast<int>(had));
}

// Writing down the patch that the nodes run already outdates nothing.
bool only_pins_the_patch(const SelfManaged& cluster, const blueprint::MachineGroup& group, const engine::Step& step,
                         const Json& live) {
  const engine::Diff difference = engine::diff(step.resource, live);
  if (cluster.api_unreachable || difference.causes != std::vector{group.at("kubernetesVersion")}) return false;
  const core::Version wanted = blueprint::installation(cluster.site, group).kubernetes;
  const auto asked_before = core::parse_version(core::text_at(live, marks::version_tag));
  return asked_before && asked_before->covers(wanted) &&
         std::ranges::all_of(cluster.nodes, [&](const kube::Node& node) {
           return node.pool != group.pool.name || core::parse_version(node.version) == wanted;
         });
}

// Why all of the set's machines are to go; empty if they are not. It has the set's own step write the tag.
std::string mark_set(const Renewal& renewal, engine::Step& step, const Json& live) {
  const SelfManaged& cluster = *renewal.cluster;
  const bool is_under_way = !core::text_at(live, renewal_pointer).empty();
  std::string why;
  if (std::ranges::contains(cluster.rolled, renewal.group.pool.name) && !is_under_way) why = "it is to get fresh nodes";
  if (step.action == engine::Action::Roll) {
    if (!only_pins_the_patch(cluster, renewal.group, step, live)) why = step.reason;
    step.reason = "it differs from the file";
    step.action = engine::Action::Update;
  }
  if (why.empty()) return is_under_way ? "an earlier run began to renew its machines" : "";
  if (step.action == engine::Action::Keep) step.reason = "its machines are marked as outdated";
  step.action = engine::Action::Update;
  step.resource.fields.push_back({.pointer = renewal_pointer, .value = Json(std::to_string(renewal.count))});
  return why;
}

// Returns the step that those of its machines call for that are dead, differ or are too many.
engine::Step plan_single_machines(Job& job, Renewal& renewal) {
  const SelfManaged& cluster = *renewal.cluster;
  const bool is_initialised = !cluster.api_unreachable || cluster.api_unreachable->action != engine::Action::Create;
  const std::vector<Machine> machines = machines_in(job.state, renewal.set.id);
  engine::Step found;
  for (const Machine& machine : machines) {
    engine::Step* own = job.steps.find(machine.id);
    if (own != nullptr && own->action == engine::Action::Roll) {
      renewal.differing.emplace(machine.id, machine.created);
      found.reason = own->reason;
      found.fields = own->fields;
    } else if (!is_initialised || !is_dead(renewal, machine, cluster.nodes)) {
      continue;
    } else if (renewal.differing.empty()) {
      found.reason =
          machine.host + (machine.status == engine::Status::Failed ? " has failed" : " has stopped reporting");
    }
    if (own != nullptr) own->action = engine::Action::Keep;
    found.action = engine::Action::Roll;
    ++found.nodes;
  }
  if (found.is_change() || !renewal.is_control_plane()) return found;
  if (const int surplus = surplus_in(job.state, renewal.group); surplus > 0)
    return {.action = engine::Action::Update, .reason = "members leave etcd, one at a time", .nodes = surplus};
  // A dead member shows only from within.
  if (cluster.api_unreachable && is_initialised)
    return {.action = engine::Action::Unknown, .reason = cluster.api_unreachable->reason};
  return found;
}

// The nodes of the machines that `plan_single_machines` finds.
NodePick nodes_of_single_machines(const Job& job, const Renewal& renewal) {
  return [renewal, machines = machines_in(job.state, renewal.set.id),
          surplus = surplus_of(job, renewal.group, renewal.count)](const std::vector<kube::Node>& nodes) {
    std::vector<std::string> hosts;
    for (const Machine& machine : machines) {
      if (renewal.differing.contains({machine.id, machine.created}) || is_dead(renewal, machine, nodes))
        hosts.push_back(machine.host);
    }
    std::vector<kube::Node> picked = pools::nodes_named(hosts)(nodes);
    if (!renewal.group.pool.autoscale) picked.append_range(surplus(nodes));
    return picked;
  };
}

}  // namespace

StepIds add_renewal(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group, StepIds after) {
  const Json& live = body_in(job.state, group.set);
  engine::Step& set = job.steps.at(group.set);
  if (live.is_null() || set.action == engine::Action::Replace) return {};

  Renewal renewal{cluster, group, set.resource, final_count(group, set, live)};
  const std::string why = mark_set(renewal, set, live);
  engine::Step found = plan_single_machines(job, renewal);
  const auto machines = static_cast<int>(machines_in(job.state, group.set).size());
  if (!why.empty()) found = {.action = engine::Action::Roll, .reason = why, .nodes = machines};
  if (!found.is_change()) return {};

  if (!why.empty() || !renewal.differing.empty()) {
    found.reason += fmt::format("; {} at a time", renewal.surge());
    job.disruptions[cluster->site.id].push_back({group.pool.name, machines, renewal.count, renewal.surge()});
  }
  if (group.has_model) {
    std::ranges::find(set.resource.fields, "/sku/capacity", &engine::Field::pointer)->compare =
        [](const Json&, const Json&) { return engine::Verdict(); };
    std::erase_if(set.fields, [](const engine::FieldChange& change) { return change.pointer == "/sku/capacity"; });
  }
  after.append_range(steps_of(group));
  engine::Step step = cluster->step("renew-" + group.pool.name,
                                    renewal.is_control_plane() ? "control plane" : "pool " + group.pool.name,
                                    {found.action, found.reason, found.fields});
  step.nodes = found.nodes;
  step.resource.exclusion = pools::draining_key(cluster->site);
  step.effects.push_back({.what = "old machines", .id = group.set});
  const NodePick old = why.empty() ? nodes_of_single_machines(job, renewal) : pools::nodes_of({group.pool.name});
  pools::declare_departure(job, step, {Departure::Kind::Removed, old});
  if (step.nodes > 0) {
    pools::declare_move(job, step,
                        {.kind = rehearsal::Move::Kind::Renew,
                         .pool = group.pool.name,
                         .count = renewal.count,
                         .surge = {renewal.surge()}},
                        why.empty() ? old : NodePick());
  }
  return {job.steps.add(std::move(step), after, std::bind_back(renew, renewal)).key()};
}

}  // namespace azkctl::planes
