#include "local/kubernetes/drain.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

bool may_return_to_cordoned_node(const Json& pod) {
  return std::ranges::any_of(core::list_at(pod, "/spec/tolerations"), [](const Json& toleration) {
    const std::string key = core::text_at(toleration, "/key");
    const std::string effect = core::text_at(toleration, "/effect");
    return (key.empty() || key == "node.kubernetes.io/unschedulable") && (effect.empty() || effect == "NoSchedule");
  });
}

// The code, and the start of the message, by which people search for it:
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/create-upgrade-delete/error-code-poddrainfailure
Error drain_failure(const std::string& node, const Json& pod, const std::string& cause) {
  return {
      .message = fmt::format("Drain node {} failed when evicting pod {} of the namespace {}. Original error: {}", node,
                             core::text_at(pod, "/metadata/name"), core::text_at(pod, "/metadata/namespace"), cause),
      .code = "UpgradeFailed"};
}

}  // namespace

Drain::Drain(std::string node, Eviction eviction, DrainLimits limits, core::Time now)
    : node_(std::move(node)), eviction_(eviction), limits_(limits), start_(now), progress_(now) {}

Result<Drain::State> Drain::step(const Site& site) {
  if (eviction_ == Eviction::None) return State::Empty;
  const core::Time now = site.clock.now();
  const std::string path = "/api/v1/pods?fieldSelector=spec.nodeName%3D" + node_;
  Json pods = pods_to_move(TRY(list_cached(site.api, path)));
  if (pods.empty()) pods = pods_to_move(TRY(site.api.list(path)));
  if (pods.empty()) return State::Empty;
  if (pods.size() < std::exchange(pods_left_, pods.size())) progress_ = now;

  failure_ = drain_failure(node_, pods[0], "The pod has not ended.");
  for (const Json& pod : pods) {
    if (is_being_deleted(pod)) continue;
    const Result<> asked = ask_to_leave(site, pod);
    if (asked) {
      progress_ = now;
    } else {
      failure_ = drain_failure(node_, pod, asked.error().message);
    }
  }
  const bool is_late = now >= start_ + limits_.in_all && now >= progress_ + limits_.since_progress;
  return is_late ? State::Blocked : State::Going;
}

// A pod without a controller goes too, and is lost. One that may come back would keep the drain from ever ending.
Json Drain::pods_to_move(Json pods) {
  if (!first_pods_) {
    first_pods_.emplace();
    for (const Json& pod : pods) first_pods_->insert(core::text_at(pod, "/metadata/uid"));
  }
  std::erase_if(pods.get_ref<Json::array_t&>(), [&](const Json& pod) {
    return is_of_daemon_set(pod) ||
           (may_return_to_cordoned_node(pod) && !first_pods_->contains(core::text_at(pod, "/metadata/uid")));
  });
  return pods;
}

// The uid keeps a StatefulSet's next pod, which has the same name, from going in its place.
Result<> Drain::ask_to_leave(const Site& site, const Json& pod) const {
  const Json options = {{"preconditions", {{"uid", core::at(pod, "/metadata/uid")}}}};
  const Json eviction = {{"apiVersion", "policy/v1"},
                         {"kind", "Eviction"},
                         {"metadata", {{"name", core::at(pod, "/metadata/name")}}},
                         {"deleteOptions", options}};
  const Result<Json> reply = eviction_ == Eviction::Forced
                                 ? site.api.send("DELETE", path_of("pods", pod), core::dump(options))
                                 : site.api.create(path_of("pods", pod) + "/eviction", eviction);
  if (reply || reply.error().code == "NotFound") return {};
  return std::unexpected(reply.error());
}

Result<> set_cordon(const Site& site, const std::string& node, bool is_cordoned) {
  const Result<Json> set = site.api.merge_patch("/api/v1/nodes/" + node, {{"spec", {{"unschedulable", is_cordoned}}}});
  if (set || set.error().code == "NotFound") return {};
  return std::unexpected(set.error());
}

}  // namespace azkctl::local::kubernetes
