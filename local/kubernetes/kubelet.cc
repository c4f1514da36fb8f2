#include "local/kubernetes/kubelet.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

// An init container has ended, unless it is a sidecar.
Json container_statuses(const Site& site, const Json& containers, bool running, bool are_init) {
  Json statuses = Json::array();
  for (const Json& container : containers) {
    const bool runs = running && (!are_init || container.contains("restartPolicy"));
    const Json state =
        runs ? Json{{"running", {{"startedAt", site.now()}}}}
             : Json{{"terminated", {{"exitCode", 0}, {"reason", "Completed"}, {"finishedAt", site.now()}}}};
    statuses.push_back({{"name", container.at("name")},
                        {"image", core::text_at(container, "/image")},
                        {"imageID", ""},
                        {"ready", running || are_init},
                        {"started", runs},
                        {"restartCount", 0},
                        {"state", state}});
  }
  return statuses;
}

// A hosted control plane's pod. Any other's gates count as open, since nothing runs that would open them.
bool is_held_back(const Json& pod) {
  return core::text_at(pod, "/metadata/labels/local.azkctl.io~1role") == "control-plane" &&
         start_gate_of(pod) != "True";
}

Result<> report_phase(const Site& site, const Json& pod, const std::string& phase, Json status = Json::object()) {
  const bool running = phase == "Running";
  status["phase"] = phase;
  status["containerStatuses"] = container_statuses(site, core::list_at(pod, "/spec/containers"), running, false);
  status["initContainerStatuses"] = container_statuses(site, core::list_at(pod, "/spec/initContainers"), running, true);
  for (const std::string type : {"Initialized", "ContainersReady", "Ready"}) {
    status["conditions"].push_back(
        {{"type", type},
         {"status", (running && !is_held_back(pod)) || type == "Initialized" ? "True" : "False"},
         {"lastTransitionTime", site.now()}});
  }
  const Json patch = {{"metadata", {{"uid", core::at(pod, "/metadata/uid")}}}, {"status", status}};
  TRY(site.api.send("PATCH", path_of("pods", pod) + "/status", core::dump(patch),
                    "application/strategic-merge-patch+json"));
  return {};
}

Result<> start_pod(Site& site, const Json& pod, const Machine& machine) {
  std::string address = core::flag_at(pod, "/spec/hostNetwork") ? machine.address : core::text_at(pod, "/status/podIP");
  if (address.empty()) address = TRY(site.addresses.take(machine.pod_range));
  return report_phase(site, pod, "Running",
                      {{"hostIP", machine.address}, {"podIP", address}, {"startTime", site.now()}});
}

// The uid keeps a StatefulSet's next pod, which has the same name, from being deleted in its place.
Result<> finish_deletion(const Site& site, const Json& pod, bool has_ended) {
  // A Job holds on to its pod until that has ended.
  if (!has_ended && !core::list_at(pod, "/metadata/finalizers").empty()) return report_phase(site, pod, "Failed");
  if (core::integer_at(pod, "/metadata/deletionGracePeriodSeconds") == 0) return {};
  const Json options = {{"gracePeriodSeconds", 0}, {"preconditions", {{"uid", core::at(pod, "/metadata/uid")}}}};
  TRY(site.api.send("DELETE", path_of("pods", pod), core::dump(options)));
  return {};
}

bool is_backup_pod(const Json& pod) {
  return core::at(pod, "/metadata/labels/app.kubernetes.io~1name") == backup_pod_name;
}

}  // namespace

Result<> run_pod(Site& site, const Json& pod) {
  const std::string node = core::text_at(pod, "/spec/nodeName");
  const std::string phase = core::text_at(pod, "/status/phase");
  const bool has_ended = phase == "Succeeded" || phase == "Failed";
  if (node.empty()) return {};
  if (is_being_deleted(pod)) return finish_deletion(site, pod, has_ended);
  if (has_ended) return {};

  const auto machine = site.machines.find(node);
  if (machine == site.machines.end()) return fail(fmt::format("no pool has the node {}", node));
  if (phase != "Running" || is_ready(pod) == is_held_back(pod)) return start_pod(site, pod, machine->second);
  if (core::text_at(pod, "/metadata/ownerReferences/0/kind") == "Job" && !is_backup_pod(pod))
    return report_phase(site, pod, "Succeeded");
  return {};
}

void forget_pod(Site& site, const Json& pod) {
  if (!core::flag_at(pod, "/spec/hostNetwork")) site.addresses.give_back(core::text_at(pod, "/status/podIP"));
}

}  // namespace azkctl::local::kubernetes
