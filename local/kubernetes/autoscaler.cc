#include "local/kubernetes/autoscaler.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/node_model.h"
#include "local/kubernetes/objects.h"
#include "local/kubernetes/packing.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr core::Duration between_scans = std::chrono::seconds(3);
constexpr core::Duration until_unneeded = std::chrono::minutes(10);

// The scheduler may take this long to try a pod again on a new node.
constexpr core::Duration until_tried = std::chrono::seconds(15);

bool is_scalable(const Json& pool) {
  return core::flag_at(pool, "/enableAutoScaling") && core::text_at(pool, "/provisioningState") == "Succeeded";
}

bool wants_node(const Json& pod) {
  constexpr int expendable_below = -10;
  return core::integer_at(pod, "/spec/priority") >= expendable_below && lacks_node(pod);
}

Result<std::vector<core::Document>> list_documents(const Site& site, const std::string& path) {
  Json items = TRY(site.api.list(path));
  std::vector<core::Document> documents;
  for (Json& item : items) documents.emplace_back(std::move(item));
  return documents;
}

Result<> announce(const Site& site, const Json& pod, const std::string& message) {
  const Json& metadata = pod.at("metadata");
  const Json subject = {{"kind", "Pod"},
                        {"namespace", metadata.at("namespace")},
                        {"name", metadata.at("name")},
                        {"uid", metadata.at("uid")}};
  TRY(site.api.create(fmt::format("/api/v1/namespaces/{}/events", core::text_at(metadata, "/namespace")),
                      {{"metadata", {{"generateName", "scale-up-"}}},
                       {"involvedObject", subject},
                       {"type", "Normal"},
                       {"reason", "TriggeredScaleUp"},
                       {"message", message},
                       {"source", {{"component", "cluster-autoscaler"}}},
                       {"firstTimestamp", site.now()}}));
  return {};
}

}  // namespace

Result<> Autoscaler::step(Site& site) {
  if (site.clock.now() < due_) return {};
  due_ = site.clock.now() + between_scans;
  if (std::ranges::none_of(core::list_at(*site.cluster, "/properties/agentPoolProfiles"), is_scalable)) return {};
  Scan scan{.time = site.clock.now(), .cluster = site.cluster};
  scan.nodes = TRY(list_documents(site, "/api/v1/nodes"));
  scan.pods = TRY(list_documents(site, "/api/v1/pods"));
  scan.daemon_sets = TRY(list_documents(site, "/apis/apps/v1/daemonsets"));
  const std::optional<Resize> resize = decide(scan);
  // If the cluster has changed since the scan, that change wins.
  const std::string cluster_id = core::text_at(*site.cluster, "/id");
  if (!resize || read_cluster(site.cloud, cluster_id) != *site.cluster) return {};

  const std::string id = cluster_id + "/agentPools/" + resize->pool;
  Json pool = *site.cloud.get(id);
  const std::string message = fmt::format("pod triggered scale-up: {} {}->{}", resize->pool,
                                          core::integer_at(pool, "/properties/count"), resize->count);
  pool["properties"]["count"] = resize->count;
  TRY(site.cloud.put(id, pool));
  for (const core::Document& pod : resize->pods) TRY(announce(site, *pod, message));
  return {};
}

std::optional<Resize> Autoscaler::decide(const Scan& scan) {
  observe(scan);
  std::vector<core::Document> waiting = scan.pods;
  std::erase_if(waiting, [](const core::Document& pod) { return !wants_node(*pod); });
  const Json& pools = core::list_at(*scan.cluster, "/properties/agentPoolProfiles");
  for (const Json& pool : pools) {
    if (auto resize = is_scalable(pool) ? growth(scan, pool, waiting) : std::nullopt) return resize;
  }
  for (const Json& pool : pools) {
    const std::int64_t count = core::integer_at(pool, "/count");
    if (!is_scalable(pool) || count <= core::integer_at(pool, "/minCount")) continue;
    const NodeState* last = state_of(scan, pool, count - 1);
    if (last != nullptr && scan.time - last->needed_at >= until_unneeded)
      return Resize{core::text_at(pool, "/name"), count - 1};
  }
  return std::nullopt;
}

void Autoscaler::observe(const Scan& scan) {
  std::map<std::string, NodeState> ready;
  for (const core::Document& node : scan.nodes) {
    if (!is_ready(*node)) continue;
    const std::string name = core::text_at(*node, "/metadata/name");
    ready[name] = ready_nodes_.try_emplace(name, scan.time, scan.time).first->second;
    ready[name].is_empty = !core::flag_at(*node, "/spec/unschedulable");
  }
  for (const core::Document& pod : scan.pods) {
    const auto node = ready.find(core::text_at(*pod, "/spec/nodeName"));
    const std::string phase = core::text_at(*pod, "/status/phase");
    if (node == ready.end() || phase == "Succeeded" || phase == "Failed") continue;
    if (is_of_daemon_set(*pod)) continue;
    node->second.is_empty = false;
    node->second.needed_at = scan.time;
  }
  ready_nodes_ = std::move(ready);
}

const Autoscaler::NodeState* Autoscaler::state_of(const Scan& scan, const Json& pool, std::int64_t index) const {
  const auto found = ready_nodes_.find(node_name(*scan.cluster, pool, static_cast<int>(index)));
  return found == ready_nodes_.end() ? nullptr : &found->second;
}

// No node is added for a pod that fits a node which is still starting. Nor is one added in a zone that has an empty
// node, since the scheduler has not put the pod there either.
std::optional<Resize> Autoscaler::growth(const Scan& scan, const Json& pool,
                                         std::vector<core::Document>& waiting) const {
  if (waiting.empty()) return std::nullopt;
  const std::int64_t count = core::integer_at(pool, "/count");
  const std::int64_t most = core::integer_at(pool, "/maxCount");
  const auto model = [&](std::int64_t index) { return model_node(*scan.cluster, pool, static_cast<int>(index)); };
  const auto fits = [&](const Json& node, const core::Document& pod) {
    return nodes_needed(node, {&pod, 1}, scan.daemon_sets) > 0;
  };

  const std::int64_t zones = std::max<std::int64_t>(1, std::ssize(core::list_at(pool, "/availabilityZones")));
  std::vector<bool> has_empty_node(zones);
  for (std::int64_t index = 0; index < count; ++index) {
    const NodeState* state = state_of(scan, pool, index);
    if (state == nullptr || scan.time - state->ready_since < until_tried) {
      std::erase_if(waiting, [&, node = model(index)](const core::Document& pod) { return fits(node, pod); });
    } else if (state->is_empty) {
      has_empty_node[index % zones] = true;
    }
  }
  // The zones take turns, so a pod that wants one of them may have to wait for a few nodes.
  for (std::int64_t next = count; next < std::min(count + zones, most); ++next) {
    Resize resize{.pool = core::text_at(pool, "/name"), .pods = waiting};
    const Json node = model(next);
    std::erase_if(resize.pods, [&](const core::Document& pod) { return !fits(node, pod); });
    if (resize.pods.empty() || has_empty_node[next % zones]) continue;
    resize.count = std::min(next + nodes_needed(node, resize.pods, scan.daemon_sets), most);
    return resize;
  }
  return std::nullopt;
}

}  // namespace azkctl::local::kubernetes
