#include "tests/simulation/kubernetes.h"

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "local/azure/aks/pool_machines.h"
#include "local/azure/call.h"

namespace azkctl::simulation {
namespace {

constexpr std::string_view pods_path = "/api/v1/namespaces/default/pods/";

http::Response answer(const Json& body) { return {200, {}, core::dump(body)}; }
http::Response refusal(int status, const char* reason, const char* cause = "") {
  return {status,
          {},
          core::dump({{"reason", reason}, {"message", reason}, {"details", {{"causes", {{{"message", cause}}}}}}})};
}

bool is_selected(const Json& object, std::string_view selector) {
  return selector.empty() || std::ranges::all_of(core::split(selector, ','), [&](std::string_view term) {
           const auto parts = core::split(term, '=');
           const Json& value = core::at(object, core::child_pointer("/metadata/labels", parts[0]));
           return parts.size() == 1 ? !value.is_null() : value == parts[1];
         });
}

Json served_kinds() {
  Json kinds = Json::array();
  for (const auto& [plural, kind] : {std::pair{"secrets", "Secret"},
                                     {"configmaps", "ConfigMap"},
                                     {"serviceaccounts", "ServiceAccount"},
                                     {"persistentvolumeclaims", "PersistentVolumeClaim"},
                                     {"namespaces", "Namespace"}})
    kinds.push_back(
        {{"name", plural}, {"kind", kind}, {"namespaced", std::string_view(kind) != "Namespace"}, {"verbs", {"list"}}});
  return kinds;
}

Json ready_condition(const char* status, core::Time since) {
  return Json::array({{{"type", "Ready"}, {"status", status}, {"lastTransitionTime", core::timestamp(since)}}});
}

}  // namespace

Result<http::Response> Kubernetes::serve(const http::Request& request) {
  follow_cloud();
  if (!is_up) return fail("connection refused", {}, core::codes::unreachable);
  const std::string target = request.url.substr(request.url.find('/', std::string_view("https://").size()));
  const std::string path = target.substr(0, target.find('?'));
  auto query = local::azure::parse_fields(target.substr(std::min(path.size() + 1, target.size())));
  if (path == "/version") return answer(Json::object());
  if (path == "/metrics") return http::Response{200, {}, metrics};
  if (path == "/apis") return answer({{"groups", Json::array()}});
  if (path == "/api/v1") return answer({{"resources", served_kinds()}});
  if (path == "/apis/storage.k8s.io/v1")
    return answer({{"resources", {{{"name", "storageclasses"}, {"kind", "StorageClass"}, {"namespaced", false}}}}});
  if (path.ends_with("/selfsubjectaccessreviews")) return answer({{"status", {{"allowed", true}}}});
  if (path.starts_with(pods_path))
    return evict(std::string(core::split(path.substr(pods_path.size()), '/')[0]), path.ends_with("/eviction"));
  if (path == "/api/v1/pods") return answer({{"items", list_pods(query["fieldSelector"])}});
  if (query.contains("limit")) return answer({{"items", list(path, query["labelSelector"])}});
  if (request.method == "GET") return objects.contains(path) ? answer(objects[path]) : refusal(404, "NotFound");
  if (request.method == "DELETE") return remove(path);
  const Json object = Json::parse(request.body);
  return write(request, request.method == "POST" ? path + "/" + core::text_at(object, "/metadata/name") : path, object);
}

Json Kubernetes::list_pods(const std::string& field_selector) const {
  Json items = Json::array();
  const Json owner{{"kind", "ReplicaSet"}, {"name", "web"}, {"controller", true}};
  for (const auto& [name, place] : pods) {
    if (!field_selector.empty() && field_selector != "spec.nodeName=" + place) continue;
    items.push_back({{"metadata", {{"name", name}, {"namespace", "default"}, {"ownerReferences", {owner}}}},
                     {"spec", {{"nodeName", place}}},
                     {"status", {{"conditions", ready_condition(place.empty() ? "False" : "True", {})}}}});
    if (pod_patches.contains(name)) items.back().merge_patch(pod_patches.at(name));
  }
  return items;
}

// Also removes the objects in a namespace, and those that the object owns.
http::Response Kubernetes::remove(const std::string& path) {
  if (!objects.contains(path)) return refusal(404, "NotFound");
  const Json uid = core::at(objects.extract(path).mapped(), "/metadata/uid");
  for (const auto& [inner, object] : std::map(objects)) {
    const bool is_owned = !uid.is_null() && core::at(object, "/metadata/ownerReferences/0/uid") == uid;
    if (is_owned || inner.starts_with(path + "/")) remove(inner);
  }
  return answer(Json::object());
}

http::Response Kubernetes::write(const http::Request& request, const std::string& path, Json object) {
  const bool exists = objects.contains(path);
  if (exists && request.method == "POST") return refusal(409, "AlreadyExists");
  if (!exists && request.method != "POST" && !request.url.contains("fieldManager")) return refusal(404, "NotFound");
  Json stored = exists ? objects[path] : Json();
  if (const Json& expected = core::at(object, "/metadata/resourceVersion");
      !expected.is_null() && expected != core::at(stored, "/metadata/resourceVersion"))
    return refusal(409, "Conflict");
  for (const auto& [key, text] : core::at(object, "/stringData").items())
    stored["data"][key] = pki::base64(text.get<std::string>());
  object.erase("stringData");
  stored.merge_patch(object);
  if (request.url.contains("dryRun")) return answer(stored);
  stored["metadata"]["resourceVersion"] = std::to_string(++revision_);
  if (!exists) stored["metadata"]["uid"] = std::to_string(revision_);
  objects[path] = stored;
  schedule();
  return answer(stored);
}

http::Response Kubernetes::evict(const std::string& pod, bool heeds_budget) {
  if (!pods.contains(pod)) return refusal(404, "NotFound");
  if (heeds_budget && (!budget_allows || std::ranges::contains(pods | std::views::values, "")))
    return refusal(429, "TooManyRequests", "The disruption budget web needs more healthy pods");
  pods.erase(pod);
  const std::string successor = fmt::format("web-{}", ++revision_ + 100);
  pods[successor] = "";
  schedule();
  stranded_pods += pods[successor].empty() ? 1 : 0;
  return answer(Json::object());
}

Json Kubernetes::list(const std::string& collection, const std::string& label_selector) const {
  Json items = Json::array();
  const bool is_of_all_namespaces = collection == "/api/v1/persistentvolumeclaims" || collection == "/api/v1/secrets";
  const std::string start = is_of_all_namespaces ? "/api/v1/namespaces/" : collection + "/";
  for (auto each = objects.lower_bound(start); each != objects.end() && each->first.starts_with(start); ++each) {
    if (is_of_all_namespaces && !each->first.contains(collection.substr(collection.rfind('/')) + "/")) continue;
    if (collection == "/api/v1/nodes" &&
        core::text_at(each->second, "/metadata/creationTimestamp") > core::timestamp(clock_.now()))
      continue;
    if (is_selected(each->second, label_selector)) items.push_back(each->second);
  }
  return items;
}

void Kubernetes::schedule() {
  for (auto& [pod, place] : pods) {
    if (!place.empty()) continue;
    std::ptrdiff_t fewest = std::ssize(pods);
    std::string best;
    for (const auto& [name, machine] : machine_of_) {
      const auto found = objects.find("/api/v1/nodes/" + name);
      const auto load = std::ranges::count(pods | std::views::values, name);
      if (found == objects.end() || core::flag_at(found->second, "/spec/unschedulable") ||
          is_selected(found->second, "node-role.kubernetes.io/control-plane") || load >= fewest)
        continue;
      fewest = load;
      best = name;
    }
    place = best;
  }
}

void Kubernetes::register_node(const std::string& name, const std::string& machine_uid, const Json& labels,
                               const std::string& version) {
  Json& object = objects["/api/v1/nodes/" + name];
  if (object.is_null())
    object["metadata"] = {
        {"name", name}, {"labels", labels}, {"creationTimestamp", core::timestamp(clock_.now() + registering_takes)}};
  object["status"] = {{"nodeInfo", {{"kubeletVersion", version}}},
                      {"capacity", {{"cpu", "4"}, {"memory", "16Gi"}, {"pods", "110"}}},
                      {"allocatable", {{"cpu", "4"}, {"memory", "16Gi"}, {"pods", "110"}}},
                      {"conditions", ready_condition("True", clock_.now())}};
  machine_of_[name] = machine_uid;
  schedule();
}

void Kubernetes::silence(const std::string& name) {
  machine_of_.erase(name);
  if (objects.contains("/api/v1/nodes/" + name))
    node(name)["status"]["conditions"] = ready_condition("Unknown", clock_.now());
  for (auto& [pod, place] : pods) {
    if (place != name) continue;
    ++lost_pods;
    place.clear();
  }
  schedule();
}

// Returns the machines that exist.
std::set<std::string> Kubernetes::follow_agent_pools(const Json& cluster) {
  std::set<std::string> machines;
  for (const Json& pool : core::list_at(cluster, "/properties/agentPoolProfiles")) {
    const std::string name = pool["name"];
    const Json deleted = cloud_.deleted_instances(fmt::format("{}/agentPools/{}", core::text_at(cluster, "/id"), name));
    for (const int instance : local::azure::instances_of({{"properties", pool}, {"private", {{"deleted", deleted}}}})) {
      const std::string host = local::azure::pool_machine_name(cluster, name, pool, instance);
      machines.insert(host);
      if (pool["provisioningState"] == "Succeeded")
        register_node(host, host, {{"kubernetes.azure.com/agentpool", name}},
                      "v" + core::text_at(pool, "/currentOrchestratorVersion"));
    }
  }
  return machines;
}

void Kubernetes::follow_cloud() {
  if (const std::uint64_t now = cloud_.revision(); std::exchange(seen_revision_, now) == now) return;
  std::vector<core::Document> managed = cloud_.resources(std::string(types::managed_cluster));
  if (is_hosted) managed.clear();
  std::set<std::string> machines;
  if (!managed.empty()) {
    is_up = true;
    machines = follow_agent_pools(*managed[0]);
  } else {
    for (const local::azure::Machine& machine : cloud_.machines()) machines.insert(machine.uid);
  }
  is_up = is_up && (is_hosted || !machines.empty());
  for (const auto& [name, machine] : std::map(machine_of_)) {
    if (machines.contains(machine)) continue;
    silence(name);
    emptied.insert(name);
    if (!managed.empty()) objects.erase("/api/v1/nodes/" + name);  // As AKS's cloud controller would.
  }
  if (!is_up && managed.empty() && !is_hosted) objects.clear();
}

}  // namespace azkctl::simulation
