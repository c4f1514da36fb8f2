#include "ops/unplaced_pods.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "clients/kube/node_data.h"

namespace azkctl::ops {
namespace {

// How long a pod may wait: for the scheduler's next try, for its volumes to be made, for an autoscaler to answer, and
// for the node, after which the cluster autoscaler gives up by default.
constexpr auto time_to_retry = std::chrono::seconds(5);
constexpr auto time_to_bind = std::chrono::minutes(1);
constexpr auto time_to_decide = std::chrono::minutes(2);
constexpr auto time_to_add_node = std::chrono::minutes(15);

constexpr std::size_t most_workloads = 20;

struct UnplacedPod {
  std::string uid;
  std::string workload;
  std::string reason;  // The scheduler's.
  core::Time since;
  bool has_claims = false;
  bool is_nominated = false;    // It has preempted others, which are yet to end.
  bool is_placeholder = false;  // A negative priority is how people keep spare room.
};

// When an autoscaler last said that it adds a node for a pod, and that none would help.
struct Answers {
  core::Time adding;
  core::Time declined;
};

std::string selecting(std::string_view collection, std::string_view fields) {
  return fmt::format("/api/v1/{}?fieldSelector={}", collection, http::escape(fields));
}

core::Time time_in(const Json& object, std::string_view pointer) {
  return core::parse_timestamp(core::text_at(object, pointer)).value_or(core::Time());
}

bool is_claim(const Json& volume) { return volume.contains("persistentVolumeClaim") || volume.contains("ephemeral"); }

Result<std::vector<UnplacedPod>> read_unplaced(const kube::Client& client) {
  std::vector<UnplacedPod> pods;
  TRY(client.for_each(selecting("pods", "spec.nodeName=,status.phase=Pending"), [&](const Json& pod) {
    if (is_judged_by_ready_pods(core::text_at(pod, "/metadata/namespace"))) return;
    for (const Json& condition : core::list_at(pod, "/status/conditions")) {
      if (core::text_at(condition, "/reason") != "Unschedulable") continue;
      pods.push_back({.uid = core::text_at(pod, "/metadata/uid"),
                      .workload = format_as(kube::maker_of(pod)),
                      .reason = core::text_at(condition, "/message"),
                      .since = time_in(condition, "/lastTransitionTime"),
                      .has_claims = std::ranges::any_of(core::list_at(pod, "/spec/volumes"), is_claim),
                      .is_nominated = !core::text_at(pod, "/status/nominatedNodeName").empty(),
                      .is_placeholder = core::integer_at(pod, "/spec/priority") < 0});
    }
  }));
  return pods;
}

// By the pod's uid. The last reason is Karpenter's, and the others are the cluster autoscaler's.
Result<std::map<std::string, Answers>> read_answers(const kube::Client& client) {
  std::map<std::string, Answers> answers;
  for (const auto& [reason, field] : {std::pair{"TriggeredScaleUp", &Answers::adding},
                                      {"NotTriggerScaleUp", &Answers::declined},
                                      {"Nominated", &Answers::adding}}) {
    const std::string path = selecting("events", fmt::format("involvedObject.kind=Pod,reason={}", reason));
    const Result<> read = client.for_each(path, [&](const Json& event) {
      core::Time& latest = answers[core::text_at(event, "/involvedObject/uid")].*field;
      latest = std::max({latest, time_in(event, "/lastTimestamp"), time_in(event, "/eventTime"),
                         time_in(event, "/series/lastObservedTime")});
    });
    if (!read && !kube::is_denied(read.error())) return std::unexpected(read.error());
  }
  return answers;
}

// What the autoscaler could do, and does.
struct Scaling {
  bool has_room = false;
  bool is_growing = false;
};

Scaling scaling_of(const planes::Health& health, const Circumstances& circumstances) {
  Scaling scaling{.has_room = circumstances.provisions_nodes};
  for (const planes::PoolHealth& pool : health.pools) {
    if (!pool.autoscale) continue;
    scaling.has_room |= pool.count < pool.autoscale->max;
    scaling.is_growing |= pool.ready < pool.count;
  }
  return scaling;
}

// Why it is no problem, or not yet; empty if it is one. Pods that fit a node which is coming anyway get no event.
std::string_view excuse_for(const UnplacedPod& pod, const Answers& answers, const Scaling& scaling,
                            const Circumstances& circumstances) {
  const core::Duration waited = circumstances.now - pod.since;
  const bool is_declined = answers.declined > answers.adding;
  if (pod.is_placeholder) return "its priority is negative";
  if (circumstances.is_being_changed) return "the cluster is being changed";
  if (!is_declined &&
      (circumstances.now - answers.adding < time_to_add_node || (scaling.is_growing && waited < time_to_add_node)))
    return "the autoscaler is adding a node";
  if (pod.is_nominated && waited < time_to_add_node) return "other pods are making room";
  if (!is_declined && scaling.has_room && waited < time_to_decide) return "the autoscaler has not decided yet";
  return pod.has_claims && waited < time_to_bind ? "its volumes may still be being created" : "";
}

struct Waiting {
  int pods = 0;
  std::string words;  // After the count.
};

void add_lines(const std::map<std::string, Waiting>& workloads, std::vector<std::string>& lines) {
  for (const auto& [name, waiting] : workloads | std::views::take(most_workloads))
    lines.push_back(fmt::format("{} has {} {}", name, core::counted(waiting.pods, "pod"), waiting.words));
  if (workloads.size() > most_workloads)
    lines.push_back(fmt::format("{} more workloads have pods without a node", workloads.size() - most_workloads));
}

}  // namespace

Result<> add_unplaced_pods(const kube::Client& client, const Circumstances& circumstances, planes::Health& health) {
  Result<std::vector<UnplacedPod>> pods = read_unplaced(client);
  if (!pods && !kube::is_denied(pods.error())) return std::unexpected(pods.error());
  if (!pods) {
    health.notes.push_back("the check for pods without a node was skipped: " + pods.error().message);
    return {};
  }
  std::erase_if(*pods, [&](const UnplacedPod& pod) { return circumstances.now - pod.since < time_to_retry; });
  if (pods->empty()) return {};

  std::map<std::string, Answers> answers = TRY(read_answers(client));
  const Scaling scaling = scaling_of(health, circumstances);
  std::map<std::string, Waiting> stuck;
  std::map<std::string, Waiting> excused;
  for (const UnplacedPod& pod : *pods) {
    const std::string_view excuse = excuse_for(pod, answers[pod.uid], scaling, circumstances);
    Waiting& waiting = (excuse.empty() ? stuck : excused)[pod.workload];
    if (++waiting.pods > 1) continue;
    waiting.words = excuse.empty() ? "that no node can take: " + pod.reason
                                   : fmt::format("waiting for a node, and {}: {}", excuse, pod.reason);
  }
  add_lines(stuck, health.problems);
  add_lines(excused, health.notes);
  return {};
}

}  // namespace azkctl::ops
