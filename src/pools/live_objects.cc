#include "pools/live_objects.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "clients/kube/node_data.h"

namespace azkctl::pools {
namespace {

struct Listing {
  std::string_view api_version;
  std::string_view kind;
};

constexpr auto storage_kinds = std::to_array<Listing>({
    {"v1", "Namespace"},
    {"v1", "PersistentVolumeClaim"},
    {"v1", "PersistentVolume"},
    {"storage.k8s.io/v1", "StorageClass"},
});

constexpr auto workload_kinds = std::to_array<Listing>({
    {"apps/v1", "Deployment"},
    {"apps/v1", "StatefulSet"},
    {"apps/v1", "DaemonSet"},
    {"batch/v1", "CronJob"},
    {"batch/v1", "Job"},
    {"v1", "Pod"},
    {"v1", "LimitRange"},
    {"autoscaling/v2", "HorizontalPodAutoscaler"},
    {"policy/v1", "PodDisruptionBudget"},
    {"scheduling.k8s.io/v1", "PriorityClass"},
    {"node.k8s.io/v1", "RuntimeClass"},
});

bool has_listed_controller(const Json& pod) {
  const std::string kind = kube::controller_kind(pod);
  return kind == "StatefulSet" || kind == "DaemonSet" || kind == "Job" ||
         (kind == "ReplicaSet" && core::at(pod, "/metadata/labels").contains("pod-template-hash"));
}

Result<> read_kinds(const kube::Client& client, std::span<const Listing> kinds,
                    std::vector<workload::Document>& documents) {
  for (const auto& [version, kind] : kinds) {
    const std::string path = fmt::format("/{}/{}/{}{}", version == "v1" ? "api" : "apis", version, core::lower(kind),
                                         kind.ends_with('s') ? "es" : "s");
    TRY(client.for_each(path, [&](const Json& object) {
      if (kind != "Pod" || !has_listed_controller(object)) documents.push_back(document_of(object, version, kind));
    }));
  }
  return {};
}

}  // namespace

Result<std::vector<workload::Document>> read_storage_objects(const kube::Client& client) {
  std::vector<workload::Document> documents;
  TRY(read_kinds(client, storage_kinds, documents));
  return documents;
}

Result<std::vector<workload::Document>> read_workload_objects(const kube::Client& client) {
  std::vector<workload::Document> documents = TRY(read_storage_objects(client));
  TRY(read_kinds(client, workload_kinds, documents));
  return documents;
}

workload::Document document_of(Json object, std::string_view api_version, std::string_view kind) {
  core::erase(object, "/metadata/managedFields");
  core::erase(object, core::child_pointer("/metadata/annotations", "kubectl.kubernetes.io/last-applied-configuration"));
  core::put(object, "/apiVersion", api_version);
  core::put(object, "/kind", kind);
  return {.file = "<cluster>", .root = yaml::from_json(object), .is_fallback = true};
}

}  // namespace azkctl::pools
