#include "local/addons/autoscaler.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/addons/caller.h"
#include "local/addons/node_template.h"
#include "local/azure/types.h"
#include "local/kubernetes/objects.h"
#include "local/kubernetes/packing.h"

namespace azkctl::local::addons {
namespace {

// The scheduler may take ten seconds to try a pod again on a new node.
constexpr core::Duration until_scheduled = std::chrono::seconds(15);

std::optional<std::int64_t> size_tag(const Json& scale_set, const std::string& name) {
  return core::parse_integer(core::text_at(scale_set, "/tags/" + name));
}

bool is_discovered(const Json& scale_set, std::string_view discovery) {
  return std::ranges::all_of(core::split(discovery.substr(discovery.find(':') + 1), ','), [&](std::string_view pair) {
    const std::vector<std::string_view> parts = core::split(pair, '=');
    return core::text_at(scale_set, core::child_pointer("/tags", parts.front())) == parts.back();
  });
}

Result<std::vector<core::Document>> discover_groups(const Caller& caller, const Worker& worker) {
  if (worker.flag("cloud-provider") != "azure") return fail("cloudProvider must be azure");
  if (worker.variable("ARM_VM_TYPE") != "vmss") return fail("azureVMType must be vmss to find scale sets");
  std::vector<core::Document> groups = TRY(caller.list(
      azure::scale_set_type, fmt::format("/subscriptions/{}/resourceGroups/{}", worker.variable("ARM_SUBSCRIPTION_ID"),
                                         worker.variable("ARM_RESOURCE_GROUP"))));
  std::erase_if(groups, [&](const core::Document& each) {
    return !is_discovered(*each, worker.flag("node-group-auto-discovery"));
  });
  for (const core::Document& group : groups) {
    const std::string name = core::text_at(*group, "/name");
    if (!size_tag(*group, "min") || !size_tag(*group, "max"))
      return fail(fmt::format("the scale set {} needs numbers in the tags min and max", name));
    if (core::text_at(*group, "/properties/orchestrationMode") == "Flexible" &&
        worker.variable("AZURE_ENABLE_VMSS_FLEX") != "true")
      return fail(fmt::format("the scale set {} is Flexible, which needs AZURE_ENABLE_VMSS_FLEX=true", name));
  }
  return groups;
}

// What the set's next node will be like: one of its nodes, or else its template. Null while another would be in vain,
// because one is on its way or stands empty.
Json next_node(const Cluster& cluster, const Json& scale_set) {
  std::set<std::string> in_use;
  for (const auto& [name, pod] : cluster.pods) {
    if (!kubernetes::is_of_daemon_set(*pod)) in_use.insert(core::text_at(*pod, "/spec/nodeName"));
  }
  const std::string settled = kubernetes::time_text(cluster.clock.now() - until_scheduled);
  std::int64_t count = 0;
  Json sample = template_node(scale_set);
  for (const auto& [name, machine] : cluster.machines) {
    const auto node = cluster.nodes.find(name);
    if (node == cluster.nodes.end() || !core::equals_ignoring_case(machine.scale_set, core::text_at(scale_set, "/id")))
      continue;
    if (!kubernetes::is_ready(*node->second) ||
        core::text_at(kubernetes::condition_of(*node->second, "Ready"), "/lastTransitionTime") > settled)
      return nullptr;
    ++count;
    if (core::flag_at(*node->second, "/spec/unschedulable")) continue;
    if (!in_use.contains(name)) return nullptr;
    sample = *node->second;
  }
  return count < core::integer_at(scale_set, "/sku/capacity") ? nullptr : sample;
}

// One group at a time, and none while a group that could take the pods is still growing.
Result<> scale_up(const Cluster& cluster, const Caller& caller, std::span<const core::Document> groups) {
  std::vector<core::Document> waiting;
  for (const auto& [name, pod] : cluster.pods) {
    if (!kubernetes::is_being_deleted(*pod) && kubernetes::lacks_node(*pod)) waiting.push_back(pod);
  }
  for (const core::Document& group : groups) {
    const Json node = next_node(cluster, *group);
    if (node.is_null()) {
      const Json promised = template_node(*group);
      std::erase_if(waiting,
                    [&](const core::Document& pod) { return kubernetes::nodes_needed(promised, {&pod, 1}) != 0; });
      continue;
    }
    const std::int64_t capacity = core::integer_at(*group, "/sku/capacity");
    const std::int64_t wanted =
        std::min(capacity + kubernetes::nodes_needed(node, waiting), size_tag(*group, "max").value_or(0));
    if (wanted <= capacity) continue;
    // The real autoscaler writes no more than this.
    Json body{{"name", group->at("name")}, {"location", group->at("location")}, {"sku", group->at("sku")}};
    body["sku"]["capacity"] = wanted;
    TRY(caller.put(core::text_at(*group, "/id"), body));
    break;
  }
  return {};
}

}  // namespace

void run_autoscaler(Cluster& cluster) {
  bool has_leader = false;
  for (const Worker& worker : cluster.workers("cluster-autoscaler")) {
    const Caller caller(cluster.cloud, worker.host,
                        {.uses_managed_identity = worker.variable("ARM_USE_MANAGED_IDENTITY_EXTENSION") == "true",
                         .identity = worker.variable("ARM_USER_ASSIGNED_IDENTITY_ID")});
    const Result<std::vector<core::Document>> groups = discover_groups(caller, worker);
    if (!cluster.stays_running(worker, groups.transform([](const auto&) {})) || std::exchange(has_leader, true))
      continue;
    cluster.renew_lease(worker, "cluster-autoscaler");
    const auto round = cluster.clock.now().time_since_epoch() / std::chrono::seconds(2);
    cluster.reconcile(*worker.pod, "FailedToScaleUpGroup", std::to_string(round),
                      [&] { return scale_up(cluster, caller, *groups); });
  }
}

}  // namespace azkctl::local::addons
