// Running pods, read as the workloads that would recreate them. Only what bears on scheduling is kept of a pod.

#include <unordered_map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "clients/kube/contents.h"
#include "clients/kube/node_data.h"
#include "fit/workload/admission.h"
#include "pools/live_objects.h"
#include "pools/live_scene.h"

namespace azkctl::pools {
namespace {

using rehearsal::Health;

Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) kept[key] = object[key];
  }
  return kept;
}

// A pod that has a node has passed its gates, and its own scheduler is taken to act as the default one does.
Json scheduling_part(const Json& spec) {
  Json part = only(spec, {"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints", "priority",
                          "overhead", "resources", "hostNetwork"});
  if (core::text_at(spec, "/nodeName").empty())
    part.update(only(spec, {"schedulingGates", "schedulerName", "resourceClaims"}));
  for (const std::string list : {"containers", "initContainers"}) {
    for (const Json& container : core::list_at(spec, "/" + list))
      part[list].push_back(only(container, {"name", "resources", "ports", "restartPolicy"}));
  }
  for (const Json& volume : core::list_at(spec, "/volumes")) {
    if (Json kept = only(volume, {"name", "persistentVolumeClaim", "ephemeral", "azureDisk"}); kept.size() > 1)
      part["volumes"].push_back(std::move(kept));
  }
  return part;
}

// A static pod, and Calico's Typha, whose operator fits their number to the nodes:
// github.com/tigera/operator/blob/master/pkg/controller/installation/typha_autoscaler.go.
bool goes_with_its_node(const Json& pod) {
  return kube::controller_kind(pod) == "Node" || (core::text_at(pod, "/metadata/namespace") == "calico-system" &&
                                                  core::text_at(pod, "/metadata/labels/k8s-app") == "calico-typha");
}

bool ends_by_itself(const Json& pod) {
  const std::string policy = core::text_at(pod, "/spec/restartPolicy");
  return policy == "Never" || policy == "OnFailure";
}

Health health_of(const Json& pod) {
  const auto is_ready = [](const Json& each) {
    return core::text_at(each, "/type") == "Ready" && core::text_at(each, "/status") == "True";
  };
  if (std::ranges::any_of(core::list_at(pod, "/status/conditions"), is_ready)) return Health::Ready;
  if (core::text_at(pod, "/status/phase") == "Running") return Health::Unready;
  for (const char* list : {"/status/initContainerStatuses", "/status/containerStatuses"}) {
    for (const Json& container : core::list_at(pod, list)) {
      const std::string reason = core::text_at(container, "/state/waiting/reason");
      if (!reason.empty() && reason != "ContainerCreating" && reason != "PodInitializing") return Health::CannotStart;
    }
  }
  return Health::Starting;
}

void add_default_spreads(workload::Workload& workload) {
  constexpr auto spread_kinds =
      std::to_array<std::string_view>({"Deployment", "Rollout", "ReplicaSet", "ReplicationController", "StatefulSet"});
  if (!workload.pod.spreads.empty() || !std::ranges::contains(spread_kinds, workload.kind)) return;
  workload::Labels shared = workload.pod.labels;
  for (const char* own : {"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"}) shared.erase(own);
  if (!shared.empty()) workload.pod.spreads = workload::default_spreads(workload::selector_of(shared));
}

class PodReader {
 public:
  PodReader(std::vector<workload::Document> storage, std::span<const kube::Node> nodes, rehearsal::Scene& scene)
      : storage_(std::move(storage)), nodes_(nodes), scene_(scene) {
    for (int number = 0; const kube::Node& node : nodes) node_numbers_[node.name] = number++;
  }

  void add_pod(const Json& object) {
    const std::string phase = core::text_at(object, "/status/phase");
    const bool is_over = phase == "Succeeded" || phase == "Failed" || kube::is_terminating(object);
    kube::ObjectName maker = kube::maker_of(object);
    // A StatefulSet makes the next pod only once this one is gone, so this one stands for it.
    if (is_over && maker.kind != "StatefulSet") return;
    const auto node = node_numbers_.find(core::text_at(object, "/spec/nodeName"));
    const bool is_placed = !is_over && node != node_numbers_.end();
    const bool is_fixed = goes_with_its_node(object);
    if (is_fixed) maker.kind = "DaemonSet";
    if (maker.kind == "DaemonSet" && !is_placed) return;
    const int number = workload_of(maker, object);
    if (is_placed) scene_.workloads[number].pod.hold = is_fixed ? "it goes with its node" : "";
    if (maker.kind == "StatefulSet") {
      const std::string name = core::text_at(object, "/metadata/name");
      ordinals_[format_as(maker)][core::parse_integer(name.substr(name.rfind('-') + 1)).value_or(0)] =
          static_cast<int>(scene_.pods.size());
    }
    if (maker.kind == "Deployment") note_revision(maker, object, number, is_placed);
    const bool node_is_ready = is_placed && nodes_[node->second].ready;
    scene_.pods.push_back({.workload = number,
                           .node = is_placed ? node->second : rehearsal::no_node,
                           .health = node_is_ready ? health_of(object) : Health::Starting,
                           .is_pinned = node_is_ready && !kube::pin_of(object).empty() && !ends_by_itself(object),
                           .preempts = core::text_at(object, "/spec/preemptionPolicy") != "Never"});
  }

  // These come first: a DaemonSet's pod has the name of its node in place of the template's node affinity.
  void add_daemon_set(const Json& object) {
    kube::ObjectName name = kube::name_of(object);
    name.kind = "DaemonSet";
    workload_of(name, core::at(object, "/spec/template"));
  }

  void add_stateful_set(const Json& object) {
    if (core::text_at(object, "/spec/podManagementPolicy") == "Parallel") return;
    std::optional<int> previous;
    for (const auto& [ordinal, pod] :
         ordinals_[fmt::format("StatefulSet {}/{}", core::text_at(object, "/metadata/namespace"),
                               core::text_at(object, "/metadata/name"))])
      scene_.pods[pod].previous = std::exchange(previous, pod);
  }

  // Once the newest pods of a Deployment have a place, its rollout goes on and the others make way for them.
  void link_rollouts() {
    for (const auto& revisions : revisions_ | std::views::values) {
      const auto all = revisions | std::views::values;
      const Revision& newest = *std::ranges::max_element(all, {}, &Revision::began);
      for (const Revision& revision : all) {
        if (revision.began == newest.began) continue;
        for (const int pod : revision.pods) scene_.pods[pod].successor = newest.waiting;
      }
    }
  }

 private:
  // The pods of one of a Deployment's ReplicaSets.
  struct Revision {
    std::string began;
    std::vector<int> pods;
    std::optional<int> waiting;  // The workload of one that has no node.
  };

  // For the pod that is added next.
  void note_revision(const kube::ObjectName& maker, const Json& pod, int workload, bool is_placed) {
    Revision& revision = revisions_[format_as(maker)][core::text_at(pod, "/metadata/labels/pod-template-hash")];
    const std::string created = core::text_at(pod, "/metadata/creationTimestamp");
    if (revision.pods.empty() || created < revision.began) revision.began = created;
    revision.pods.push_back(static_cast<int>(scene_.pods.size()));
    if (!is_placed) revision.waiting = workload;
  }

  // Pods that are alike share one. A DaemonSet's template stands for all of its pods.
  int workload_of(const kube::ObjectName& maker, const Json& pod) {
    const bool is_daemon = maker.kind == "DaemonSet";
    const Json part{{"labels", core::at(pod, "/metadata/labels")}, {"spec", scheduling_part(core::at(pod, "/spec"))}};
    const auto [entry, is_new] =
        numbers_.try_emplace(fmt::format("{} {}", maker, is_daemon ? "" : core::dump(part)), scene_.workloads.size());
    if (!is_new) return entry->second;

    // The API server has accepted it, so what the reader objects to is only newer than the reader.
    findings_.clear();
    const workload::Document document{.root = yaml::from_json(part)};
    const workload::Reader field(document.root, document.file, findings_);
    workload::Workload& workload = scene_.workloads.emplace_back(
        workload::Workload{.kind = maker.kind,
                           .name = maker.name,
                           .system = kube::is_system_namespace(maker.namespace_name),
                           .pod = admission_.admit(field["spec"], maker.namespace_name, field["labels"].labels(), {})});
    add_default_spreads(workload);
    return entry->second;
  }

  std::vector<workload::Document> storage_;
  std::vector<core::Diagnostic> findings_;
  workload::Platform platform_;
  workload::Objects objects_{storage_, platform_.default_namespace, findings_};
  workload::Admission admission_{objects_, platform_};

  std::span<const kube::Node> nodes_;
  rehearsal::Scene& scene_;
  std::unordered_map<std::string, int> node_numbers_;
  std::unordered_map<std::string, int> numbers_;                                // Of the workloads.
  std::map<std::string, std::map<std::int64_t, int>> ordinals_;                 // Each StatefulSet's pods.
  std::unordered_map<std::string, std::map<std::string, Revision>> revisions_;  // By Deployment and hash.
};

}  // namespace

Result<> read_pods(const kube::Client& client, std::span<const kube::Node> nodes, rehearsal::Scene& scene) {
  PodReader reader(TRY(read_storage_objects(client)), nodes, scene);
  TRY(client.for_each("/apis/apps/v1/daemonsets", std::bind_front(&PodReader::add_daemon_set, &reader)));
  TRY(client.for_each("/api/v1/pods", std::bind_front(&PodReader::add_pod, &reader)));
  reader.link_rollouts();
  return client.for_each("/apis/apps/v1/statefulsets", std::bind_front(&PodReader::add_stateful_set, &reader));
}

}  // namespace azkctl::pools
