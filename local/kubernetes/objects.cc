#include "local/kubernetes/objects.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/call.h"

namespace azkctl::local::kubernetes {

std::string time_text(core::Time time) {
  const std::string precise = azure::timestamp(time);
  return precise.substr(0, precise.size() - 2) + "Z";  // Microseconds.
}

std::string path_of(std::string_view plural, const Json& object) {
  const std::string namespace_name = core::text_at(object, "/metadata/namespace");
  return fmt::format("/api/v1{}{}/{}/{}", namespace_name.empty() ? "" : "/namespaces/", namespace_name, plural,
                     core::text_at(object, "/metadata/name"));
}

Result<Json> list_cached(const kube::Client& api, const std::string& path) {
  return core::list_at(TRY(api.get(path + "&resourceVersion=0")), "/items");
}

bool is_being_deleted(const Json& object) { return !core::at(object, "/metadata/deletionTimestamp").is_null(); }

const Json& condition_of(const Json& object, std::string_view type) {
  static const Json none;
  for (const Json& condition : core::list_at(object, "/status/conditions")) {
    if (core::text_at(condition, "/type") == type) return condition;
  }
  return none;
}

bool is_ready(const Json& object) { return core::text_at(condition_of(object, "Ready"), "/status") == "True"; }

bool is_of_daemon_set(const Json& pod) { return core::text_at(pod, "/metadata/ownerReferences/0/kind") == "DaemonSet"; }

bool lacks_node(const Json& pod) {
  const Json& scheduled = condition_of(pod, "PodScheduled");
  return core::text_at(scheduled, "/reason") == "Unschedulable" &&
         !core::contains_ignoring_case(core::text_at(scheduled, "/message"), "PersistentVolumeClaim");
}

std::string start_gate_of(const Json& pod) { return core::text_at(condition_of(pod, start_gate), "/status"); }

Result<> set_start_gate(const kube::Client& api, core::Clock& clock, const Json& pod, const Result<>& started) {
  const Json condition = {{"type", start_gate},
                          {"status", started ? "True" : "False"},
                          {"reason", started ? "Started" : "FailedToStart"},
                          {"message", started ? "" : started.error().message}};
  TRY(api.send("PATCH", path_of("pods", pod) + "/status",
               core::dump({{"status", {{"conditions", Json::array({condition})}}}}),
               "application/strategic-merge-patch+json"));
  if (!started) warn(api, clock, pod, "FailedToStart", started.error().message);
  return {};
}

void warn(const kube::Client& api, core::Clock& clock, const Json& object, const std::string& reason,
          const std::string& message) {
  const Json& metadata = core::at(object, "/metadata");
  Json involved = {{"apiVersion", core::at(object, "/apiVersion")}, {"kind", object.value("kind", "Pod")}};
  for (const std::string key : {"name", "namespace", "uid"}) involved[key] = core::text_at(metadata, "/" + key);
  const std::string hash = pki::hex(pki::sha256(core::text_at(metadata, "/uid") + reason + message).substr(0, 8));
  const std::string now = time_text(clock.now());
  // An Event is only a courtesy, and the attempt will be made again.
  std::ignore = api.create(fmt::format("/api/v1/namespaces/{}/events", metadata.value("namespace", "default")),
                           {{"metadata", {{"name", core::text_at(metadata, "/name") + "." + hash}}},
                            {"involvedObject", involved},
                            {"type", "Warning"},
                            {"reason", reason},
                            {"message", message},
                            {"source", {{"component", "azkctl-local"}}},
                            {"count", 1},
                            {"firstTimestamp", now},
                            {"lastTimestamp", now}});
}

Result<> set_finalizer(const kube::Client& api, const std::string& path, const Json& object, std::string_view name,
                       bool present) {
  if (has_finalizer(object, name) == present) return {};
  Json finalizers = core::list_at(object, "/metadata/finalizers");
  std::erase(finalizers.get_ref<Json::array_t&>(), Json(name));
  if (present) finalizers.push_back(name);
  TRY(api.merge_patch(
      path, {{"metadata",
              {{"finalizers", finalizers}, {"resourceVersion", core::at(object, "/metadata/resourceVersion")}}}}));
  return {};
}

bool has_finalizer(const Json& object, std::string_view name) {
  return std::ranges::contains(core::list_at(object, "/metadata/finalizers"), Json(name));
}

}  // namespace azkctl::local::kubernetes
