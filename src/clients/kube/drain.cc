#include "clients/kube/drain.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "clients/kube/contents.h"
#include "clients/kube/node_data.h"

namespace azkctl::kube {
namespace {

constexpr auto shutting_down = "it is shutting down";

struct Pod {
  std::string namespace_name;
  std::string name;
  std::string uid;
  bool leaving = false;
  bool tolerates_cordon = false;
  std::string pin;
};

bool tolerates_cordon(const Json& pod) {
  return std::ranges::any_of(core::list_at(pod, "/spec/tolerations"), [](const Json& toleration) {
    const std::string key = core::text_at(toleration, "/key");
    const std::string effect = core::text_at(toleration, "/effect");
    return (key.empty() || key == "node.kubernetes.io/unschedulable") && (effect.empty() || effect == "NoSchedule");
  });
}

Result<std::vector<Pod>> pods_to_evict(const Client& client, const Node& node, bool force) {
  const Json objects = TRY(client.list("/api/v1/pods?fieldSelector=" + http::escape("spec.nodeName=" + node.name)));
  std::vector<Pod> pods;
  for (const Json& object : objects) {
    if (!is_drained(object)) continue;
    Pod pod{core::text_at(object, "/metadata/namespace"),
            core::text_at(object, "/metadata/name"),
            core::text_at(object, "/metadata/uid"),
            is_terminating(object),
            tolerates_cordon(object),
            node.is_silent ? "" : pin_of(object)};
    // No kubelet will ever confirm its end.
    if (pod.leaving && node.is_silent) continue;
    if (controller_kind(object).empty() && !pod.leaving && !force) {
      return fail(fmt::format("the pod {}/{} on {} has no controller, so it would be lost", pod.namespace_name,
                              pod.name, node.name),
                  "delete the pod yourself and run this again, or pass --drain force");
    }
    pods.push_back(std::move(pod));
  }
  return pods;
}

// What still holds the pod.
Result<std::string> evict(const Client& client, const Pod& pod, bool force) {
  if (pod.leaving) return shutting_down;
  if (!pod.pin.empty() && !force) return "it is marked " + pod.pin;
  const Json eviction{{"apiVersion", "policy/v1"},
                      {"kind", "Eviction"},
                      {"metadata", {{"name", pod.name}, {"namespace", pod.namespace_name}}}};
  const std::string path =
      fmt::format("/api/v1/namespaces/{}/pods/{}", http::escape(pod.namespace_name), http::escape(pod.name));
  const Result<Json> reply = force ? client.send("DELETE", path) : client.create(path + "/eviction", eviction);
  if (reply || reply.error().code == "NotFound") return shutting_down;
  if (reply.error().code == "TooManyRequests") return reply.error().message;
  // A namespace that is being deleted takes no eviction, and deletes the pod itself. kubectl waits for that too.
  if (reply.error().code == namespace_terminating) return shutting_down;
  return std::unexpected(reply.error());
}

Result<std::vector<Node>> chosen_nodes(const Client& client, const NodeChoice& chosen) {
  std::vector<Node> nodes = TRY(list_nodes(client));
  std::erase_if(nodes, std::not_fn(chosen));
  return nodes;
}

}  // namespace

Result<std::vector<Node>> begin_drain(const Client& client, const NodeChoice& chosen, bool force) {
  std::vector<Node> nodes = TRY(chosen_nodes(client, chosen));
  for (const Node& node : nodes) TRY(pods_to_evict(client, node, force));
  for (const Node& node : nodes) {
    if (!node.cordoned) TRY(cordon(client, node.name));
  }
  return nodes;
}

Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen, bool force,
                                            Residents& residents) {
  std::vector<Pod> pods;
  for (const Node& node : TRY(chosen_nodes(client, chosen))) pods.append_range(TRY(pods_to_evict(client, node, force)));
  if (!residents) residents = pods | std::views::transform(&Pod::uid) | std::ranges::to<std::set>();
  std::erase_if(pods, [&](const Pod& pod) { return pod.tolerates_cordon && !residents->contains(pod.uid); });
  std::vector<std::string> remaining;
  for (const Pod& pod : pods) {
    const std::string hold = TRY(evict(client, pod, force));
    remaining.insert(hold == shutting_down ? remaining.begin() : remaining.end(),
                     fmt::format("{}/{}: {}", pod.namespace_name, pod.name, hold));
  }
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
