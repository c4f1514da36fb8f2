#include "planes/machines/lost_nodes.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "clients/kube/contents.h"
#include "planes/survey.h"
#include "pools/departures.h"

namespace azkctl::planes {
namespace {

constexpr std::string_view azure_scheme = "azure://";

// Kubernetes notices within a minute that a kubelet has stopped.
constexpr auto time_to_notice = std::chrono::minutes(2);

// Empty if the Node names no machine of Azure's.
ResourceId machine_behind(const kube::Node& node) {
  return node.provider_id.starts_with(azure_scheme) ? ResourceId(node.provider_id.substr(azure_scheme.size()))
                                                    : ResourceId();
}

// Anyone may copy a label, so the name and the machine's place must agree with it. A Node that names no machine and
// still reports runs somewhere else.
bool was_joined_by_us(const kube::Node& node, const blueprint::Site& site) {
  if (node.pool.empty() || !node.name.starts_with(core::lower(fmt::format("{}-{}", site.cluster.name, node.pool))))
    return false;
  if (node.provider_id.empty()) return node.is_silent;
  const ResourceId machine = machine_behind(node);
  return machine.group() == site.group && (machine.is_a(types::vm) || machine.is_a(types::instance));
}

// A Node that has reported since the machine was made is that machine's, however old it is.
bool came_after(const Json& machine, const kube::Node& node) {
  const std::optional<core::Time> made = core::parse_timestamp(core::text_at(machine, "/properties/timeCreated"));
  return made && node.is_silent && node.created < *made && node.changed < *made + time_to_notice;
}

// The cloud controller may have deleted a Node, and left its attachments. It then counts as one that is silent.
std::vector<kube::Node> with_deleted_nodes(std::vector<kube::Node> nodes, const Json& attachments,
                                           const SelfManaged& cluster) {
  std::set<std::string> names = pools::node_names(nodes) | std::ranges::to<std::set>();
  for (const Json& attachment : attachments) {
    const std::string name = core::text_at(attachment, "/spec/nodeName");
    if (kube::is_terminating(attachment) || !names.insert(name).second) continue;
    const auto group = std::ranges::find_if(
        cluster.groups, [&](const blueprint::MachineGroup& each) { return name.starts_with(each.name); });
    if (group != cluster.groups.end())
      nodes.push_back({.name = name, .pool = group->pool.name, .is_silent = true, .created = core::Time::max()});
  }
  return nodes;
}

// Only a plan that may make machines asks for attachments.
Result<std::vector<kube::Node>> suspects_in(const Job& job, const SelfManaged& cluster) {
  const auto changes = [&](const blueprint::MachineGroup& group) {
    return std::ranges::any_of(steps_of(group), [&](const StepId& id) { return job.steps.find(id)->is_change(); });
  };
  if (cluster.api_unreachable || std::ranges::none_of(cluster.groups, changes)) return cluster.nodes;
  return with_deleted_nodes(cluster.nodes, TRY(kube::list_volume_attachments(TRY(cluster.api->client()))), cluster);
}

// The second look. Nodes are listed before machines, so that none can be newer than the list of those.
Result<std::string> free_nodes(const Work& work, const SelfManaged& cluster, const std::vector<std::string>& planned) {
  const kube::Client client = TRY(work.deleting_client(*cluster.api));
  const Json attachments = TRY(kube::list_volume_attachments(client));
  std::vector<kube::Node> nodes = with_deleted_nodes(TRY(kube::list_nodes(client)), attachments, cluster);
  std::erase_if(nodes, [&](const kube::Node& node) { return !std::ranges::contains(planned, node.name); });
  Survey survey(work.session);
  TRY(survey.find(std::span(&cluster.target, 1)));
  const std::vector<kube::Node> lost = lost_nodes(survey.state(), cluster.site, nodes);
  if (lost.size() < lost_nodes(engine::surviving(survey.state()), cluster.site, nodes).size()) {
    TRY(work.session.arm.channel().pause(std::chrono::seconds(10)));  // A survey takes many requests.
    return "a machine is still being deleted";
  }
  for (const kube::Node& node : lost) {
    // A list may lag behind.
    if (const ResourceId id = machine_behind(node); !id.empty()) {
      const core::Document machine = TRY(work.session.arm.get(arm::path_of(id)));
      if (!machine->is_null() && !came_after(*machine, node)) continue;
    }
    TRY(kube::free_node(client, node.name, attachments));
  }
  return "";
}

}  // namespace

std::vector<kube::Node> lost_nodes(const engine::State& state, const blueprint::Site& site,
                                   std::vector<kube::Node> nodes) {
  std::map<std::string, core::Document> by_host;
  for (const auto& [id, body] : state) {
    if ((id.is_a(types::vm) || id.is_a(types::instance)) && id.lies_within(site.group))
      by_host[core::lower(core::text_at(*body, "/properties/osProfile/computerName"))] = body;
  }
  std::erase_if(nodes, [&](const kube::Node& node) {
    const ResourceId id = machine_behind(node);
    const Json& machine = by_host.contains(node.name) ? *by_host.at(node.name) : body_in(state, id);
    return !was_joined_by_us(node, site) || (!machine.is_null() && !came_after(machine, node));
  });
  return nodes;
}

Result<> add_lost_nodes(Job& job, const SharedCluster& cluster) {
  const std::vector<kube::Node> lost = lost_nodes(job.state, cluster->site, TRY(suspects_in(job, *cluster)));
  if (lost.empty()) return {};
  const bool is_one = lost.size() == 1;
  const std::vector<std::string> names = pools::node_names(lost);
  engine::Step step =
      cluster->step("lost-nodes", is_one ? "Node " + names[0] : core::counted(std::ssize(lost), "Node"),
                    {engine::Action::Delete,
                     is_one ? "its machine is gone; its pods and disks are freed for other nodes"
                            : fmt::format("the machines of {} are gone; their pods and disks are freed for other nodes",
                                          core::join(names, ", "))});
  step.effects.push_back({.what = "Nodes without a machine", .id = step.id});
  for (const blueprint::MachineGroup& group : cluster->groups) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return name.starts_with(group.name); })) continue;
    for (const StepId& later : steps_of(group)) job.steps.order({step.key()}, later);
  }
  job.steps.add(std::move(step), {sign_in_id(cluster->site)}, [cluster, names](const Work& work) {
    return work.wait_until(std::chrono::minutes(30), [&] { return free_nodes(work, *cluster, names); });
  });
  return {};
}

}  // namespace azkctl::planes
