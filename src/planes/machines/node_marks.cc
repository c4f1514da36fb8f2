// Keeping the labels and taints of a self-managed cluster's nodes true to the file.
//
// A kubelet sets them only when it first registers, and may not set every label. Others add their own, so the ConfigMap
// kube-system/azkctl-nodes records which keys are ours, and only those are ever removed.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "bootstrap/kubeadm.h"
#include "planes/machines/steps.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

const std::string marks_record = std::string("/api/v1/namespaces/kube-system/configmaps/") + marks::nodes_record_name;

std::string taint_key(const Json& taint) {
  return core::text_at(taint, "/key") + ":" + core::text_at(taint, "/effect");
}

Json keys_of(const config::NodePool& pool) {
  Json keys{{"labels", Json::array()}, {"taints", Json::array()}};
  for (const auto& [key, value] : bootstrap::node_labels(pool)) keys["labels"].push_back(key);
  for (const Json& taint : bootstrap::node_taints(pool)) keys["taints"].push_back(taint_key(taint));
  return keys;
}

struct Marking {
  Json record;                          // The ConfigMap's data, where it must change.
  std::map<std::string, Json> patches;  // By node.
  rehearsal::Moves moves;               // The same, by pool.
};

rehearsal::Move marking_of(const config::NodePool& pool, const Json& recorded) {
  rehearsal::Move move{
      .kind = rehearsal::Move::Kind::Relabel, .pool = pool.name, .after = rehearsal::labelling_of(pool)};
  move.after.labels.insert_range(bootstrap::node_labels(pool));
  for (const Json& key : core::list_at(recorded, "/labels")) move.before.labels[core::text_at(key, "")];
  for (const Json& each : core::list_at(recorded, "/taints")) {
    const std::string key = core::text_at(each, "");
    move.before.taints.push_back({.key = key.substr(0, key.rfind(':')), .effect = key.substr(key.rfind(':') + 1)});
  }
  return move;
}

Result<Marking> examine_marks(const SelfManaged& cluster) {
  const kube::Client client = TRY(cluster.api->client());
  const Json stored = TRY(client.find(marks_record));
  const Json nodes = TRY(client.list("/api/v1/nodes"));

  Marking marking;
  for (const config::NodePool& pool : cluster.site.cluster.node_pools) {
    const std::string key = "v1-" + pool.name;
    const Json recorded = core::parse_json(core::text_at(stored, core::child_pointer("/data", key))).value_or(nullptr);
    if (recorded != keys_of(pool)) marking.record[key] = core::dump(keys_of(pool));
    const std::size_t before = marking.patches.size();
    for (const Json& node : nodes) {
      if (core::text_at(node, core::child_pointer("/metadata/labels", marks::pool_label)) != pool.name) continue;
      if (Json patch = marks_patch(node, pool, recorded); !patch.is_null())
        marking.patches[core::text_at(node, "/metadata/name")] = std::move(patch);
    }
    if (marking.patches.size() > before) marking.moves.push_back(marking_of(pool, recorded));
  }
  return marking;
}

// The record is written last, so that a run that is killed still knows what to remove.
Result<> write_marks(const SelfManaged& cluster) {
  const kube::Client client = TRY(cluster.api->client());
  const Marking marking = TRY(examine_marks(cluster));
  for (const auto& [node, patch] : marking.patches) TRY(kube::patch_node(client, node, patch));
  if (marking.record.is_null()) return {};
  TRY(client.apply(marks_record,
                   {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", marks::nodes_record_name}}}},
                   marks::field_manager));
  TRY(client.merge_patch(marks_record, {{"data", marking.record}}));
  return {};
}

}  // namespace

Json marks_patch(const Json& node, const config::NodePool& pool, const Json& recorded) {
  const Json& labels = core::at(node, "/metadata/labels");
  const config::TextMap wanted = bootstrap::node_labels(pool);
  Json patch;
  for (const Json& each : core::list_at(recorded, "/labels")) {
    const std::string key = core::text_at(each, "");
    if (labels.contains(key) && !wanted.contains(key)) patch["metadata"]["labels"][key] = nullptr;
  }
  for (const auto& [key, value] : wanted) {
    if (core::at(labels, core::child_pointer("", key)) != value) patch["metadata"]["labels"][key] = value;
  }

  const Json& before = core::list_at(node, "/spec/taints");
  const Json ours = keys_of(pool)["taints"];
  Json taints = bootstrap::node_taints(pool);
  for (const Json& taint : before) {
    const auto names = [&](const Json& keys) { return std::ranges::contains(keys, Json(taint_key(taint))); };
    if (!names(ours) && !names(core::list_at(recorded, "/taints"))) taints.push_back(taint);
  }
  if (!std::ranges::is_permutation(taints, before)) {
    // The list is replaced whole, so the write must fail if another has changed it meanwhile.
    patch["metadata"]["resourceVersion"] = core::at(node, "/metadata/resourceVersion");
    patch["spec"]["taints"] = taints;
  }
  return patch;
}

Result<> mark_new_nodes(const kube::Client& client, const config::NodePool& pool) {
  const std::string selector = http::escape(fmt::format("{}={}", marks::pool_label, pool.name));
  for (const Json& node : TRY(client.list("/api/v1/nodes?labelSelector=" + selector))) {
    if (const Json patch = marks_patch(node, pool, nullptr); !patch.is_null())
      TRY(kube::patch_node(client, core::text_at(node, "/metadata/name"), patch));
  }
  return {};
}

Result<> add_node_marks(Job& job, const SharedCluster& cluster, const StepIds& after) {
  PlannedAction planned = cluster->api_unreachable.value_or(PlannedAction{engine::Action::Confirm});
  const Marking marking = cluster->api_unreachable ? Marking() : TRY(examine_marks(*cluster));
  if (!marking.record.is_null())
    planned = {engine::Action::Update, "azkctl's record of the pools' label and taint keys is out of date"};
  if (!marking.patches.empty())
    planned = {engine::Action::Update,
               fmt::format("they differ from the file on {}", core::counted(std::ssize(marking.patches), "node"))};
  const engine::Step& step =
      job.steps.add(cluster->step("labels", "node labels and taints", std::move(planned)), after,
                    [cluster](const Work& work) { return work.retry([&] { return write_marks(*cluster); }); });
  for (const rehearsal::Move& move : marking.moves) pools::declare_move(job, step, move);
  return {};
}

}  // namespace azkctl::planes
