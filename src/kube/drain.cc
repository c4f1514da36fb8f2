#include "kube/drain.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "http/url.h"

namespace azkctl::kube {
namespace {

struct Pod {
  std::string space;
  std::string name;
  bool leaving = false;
};

std::string controller_kind(const Json& pod) {
  for (const Json& owner : core::list_at(pod, "/metadata/ownerReferences")) {
    if (core::flag_at(owner, "/controller")) return core::text_at(owner, "/kind");
  }
  return {};
}

Result<std::vector<Pod>> pods_to_evict(const Client& client, const Node& node) {
  const Json objects = TRY(client.list("/api/v1/pods?fieldSelector=" + http::escape("spec.nodeName=" + node.name)));
  std::vector<Pod> pods;
  for (const Json& object : objects) {
    const std::string controller = controller_kind(object);
    const std::string phase = core::text_at(object, "/status/phase");
    if (controller == "DaemonSet" || controller == "Node" || phase == "Succeeded" || phase == "Failed") continue;
    Pod pod{core::text_at(object, "/metadata/namespace"), core::text_at(object, "/metadata/name"),
            !core::at(object, "/metadata/deletionTimestamp").is_null()};
    if (controller.empty() && !pod.leaving) {
      return fail(
          fmt::format("the pod {}/{} on {} has no controller, so it would be lost", pod.space, pod.name, node.name),
          "delete it yourself, then run this again");
    }
    pods.push_back(std::move(pod));
  }
  return pods;
}

// What still holds the pod.
Result<std::string> evict(const Client& client, const Pod& pod) {
  if (pod.leaving) return "it is shutting down";
  const Json eviction{
      {"apiVersion", "policy/v1"}, {"kind", "Eviction"}, {"metadata", {{"name", pod.name}, {"namespace", pod.space}}}};
  const Result<Json> reply = client.create(
      fmt::format("/api/v1/namespaces/{}/pods/{}/eviction", http::escape(pod.space), http::escape(pod.name)), eviction);
  if (reply || reply.error().code == "NotFound") return "it is shutting down";
  if (reply.error().code == "TooManyRequests") return reply.error().message;
  return std::unexpected(reply.error());
}

Result<std::vector<Node>> chosen_nodes(const Client& client, const NodeChoice& chosen) {
  std::vector<Node> nodes = TRY(list_nodes(client));
  std::erase_if(nodes, std::not_fn(chosen));
  return nodes;
}

}  // namespace

Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen) {
  const std::vector<Node> nodes = TRY(chosen_nodes(client, chosen));
  std::vector<Pod> pods;
  for (const Node& node : nodes) pods.append_range(TRY(pods_to_evict(client, node)));

  std::vector<std::string> remaining;
  for (const Node& node : nodes) {
    if (node.cordoned) continue;
    TRY(cordon(client, node.name));
    // A pod may have landed since the list was made, so this round cannot be the last.
    remaining.push_back(fmt::format("{} was only just cordoned", node.name));
  }
  for (const Pod& pod : pods)
    remaining.push_back(fmt::format("{}/{}: {}", pod.space, pod.name, TRY(evict(client, pod))));
  return remaining;
}

Result<> undo_drain(const Client& client, const NodeChoice& chosen) {
  const std::vector<Node> nodes = TRY(chosen_nodes(client, chosen));
  for (const Node& node : nodes) {
    if (node.cordoned_by_us) TRY(uncordon(client, node.name));
  }
  return {};
}

}  // namespace azkctl::kube
