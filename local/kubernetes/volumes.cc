#include "local/kubernetes/volumes.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/quantity.h"
#include "base/core/text.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/node_model.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr auto disk_finalizer = "external-provisioner.volume.kubernetes.io/finalizer";
constexpr auto provisioner_pointer = "/metadata/annotations/pv.kubernetes.io~1provisioned-by";

Json volume_of(const DiskRequest& request, const std::string& disk_id) {
  const Json source = {{"driver", disk_driver},
                       {"volumeHandle", disk_id},
                       {"fsType", request.parameter("csi.storage.k8s.io/fstype", request.parameter("fsType"))},
                       {"volumeAttributes", core::at(*request.storage_class, "/parameters")}};
  Json spec = {{"accessModes", core::at(*request.claim, "/spec/accessModes")},
               {"volumeMode", core::at(*request.claim, "/spec/volumeMode")},
               {"capacity", {{"storage", fmt::format("{}Gi", request.gib)}}},
               {"csi", source},
               {"mountOptions", core::at(*request.storage_class, "/mountOptions")},
               {"persistentVolumeReclaimPolicy", core::at(*request.storage_class, "/reclaimPolicy")},
               {"storageClassName", core::at(*request.storage_class, "/metadata/name")}};
  for (const std::string key : {"name", "namespace", "uid"})
    spec["claimRef"][key] = core::at(*request.claim, "/metadata/" + key);
  if (!request.zone.empty()) {
    const Json in_zone = {{"key", disk_zone_label}, {"operator", "In"}, {"values", Json::array({request.zone})}};
    spec["nodeAffinity"]["required"]["nodeSelectorTerms"].push_back({{"matchExpressions", Json::array({in_zone})}});
  }
  Json volume = {{"metadata", {{"name", request.name}, {"finalizers", Json::array({disk_finalizer})}}}, {"spec", spec}};
  core::put(volume, provisioner_pointer, disk_driver);
  return volume;
}

}  // namespace

std::map<std::string, std::string> parse_tags(std::string_view text) {
  std::map<std::string, std::string> tags;
  for (const std::string_view tag : core::split(text, ',')) {
    if (const auto parts = core::split(tag, '='); parts.size() == 2)
      tags[std::string(core::trim(parts[0]))] = core::trim(parts[1]);
  }
  return tags;
}

std::string parameter_in(const Json& parameters, std::string_view name, std::string fallback) {
  for (const auto& [key, value] : parameters.items()) {
    if (core::equals_ignoring_case(key, name)) return core::text_at(value, "");
  }
  return fallback;
}

std::string DiskRequest::parameter(std::string_view wanted, std::string fallback) const {
  return parameter_in(core::at(*storage_class, "/parameters"), wanted, std::move(fallback));
}

std::string DiskRequest::sku() const {
  return parameter("skuName", parameter("storageAccountType", "StandardSSD_LRS"));
}

void DiskRequest::place_in(const std::string& nodes_zone) { zone = sku().ends_with("_ZRS") ? "" : nodes_zone; }

Json DiskRequest::disk() const {
  Json tags = {{"k8s-azure-created-by", "kubernetes-azure-dd"},
               {"kubernetes.io-created-for-pv-name", name},
               {"kubernetes.io-created-for-pvc-name", core::at(*claim, "/metadata/name")},
               {"kubernetes.io-created-for-pvc-namespace", core::at(*claim, "/metadata/namespace")}};
  tags.update(parse_tags(parameter("tags")));
  Json disk = {{"tags", tags},
               {"sku", {{"name", sku()}}},
               {"properties", {{"creationData", {{"createOption", "Empty"}}}, {"diskSizeGB", gib}}}};
  if (!zone.empty()) disk["zones"].push_back(zone.substr(zone.rfind('-') + 1));
  return disk;
}

// Kubernetes sets the annotation once the claim is due: at once, or when the scheduler has chosen a node for its pod.
bool waits_for_disk(const Json& claim) {
  return core::text_at(claim, "/metadata/annotations/volume.kubernetes.io~1storage-provisioner") == disk_driver &&
         core::text_at(claim, "/spec/volumeName").empty() && !is_being_deleted(claim);
}

Result<DiskRequest> disk_request_of(const kube::Client& api, const Json& claim) {
  std::string class_name = core::text_at(claim, "/metadata/annotations/volume.beta.kubernetes.io~1storage-class");
  if (class_name.empty()) class_name = core::text_at(claim, "/spec/storageClassName");
  const Json storage_class = TRY(api.get("/apis/storage.k8s.io/v1/storageclasses/" + class_name));
  const core::Quantity bytes = TRY(core::parse_quantity(core::text_at(claim, "/spec/resources/requests/storage")));
  constexpr std::int64_t gib = std::int64_t{1} << 30U;
  return DiskRequest{.claim = claim,
                     .storage_class = storage_class,
                     .name = "pvc-" + core::text_at(claim, "/metadata/uid"),
                     .node = core::text_at(claim, "/metadata/annotations/volume.kubernetes.io~1selected-node"),
                     .gib = (bytes.whole() + gib - 1) / gib};
}

Result<> create_volume(const kube::Client& api, const DiskRequest& request, const std::string& disk_id) {
  const Result<Json> made = api.create("/api/v1/persistentvolumes", volume_of(request, disk_id));
  if (!made && made.error().code != "AlreadyExists") return std::unexpected(made.error());
  return {};
}

Result<> reclaim(const kube::Client& api, const Json& volume,
                 const std::function<Result<>(const std::string&)>& remove_disk) {
  const std::string phase = core::text_at(volume, "/status/phase");
  if (core::text_at(volume, provisioner_pointer) != disk_driver || phase == "Bound") return {};
  const std::string path = path_of("persistentvolumes", volume);
  if (phase == "Released" && core::text_at(volume, "/spec/persistentVolumeReclaimPolicy") == "Delete") {
    const azure::ResourceId disk = azure::parse_id(core::text_at(volume, "/spec/csi/volumeHandle"));
    if (disk.is("Microsoft.Compute/disks")) TRY(remove_disk(disk.text));
    if (!is_being_deleted(volume)) return api.remove(path);
  }
  return is_being_deleted(volume) ? set_finalizer(api, path, volume, disk_finalizer, false) : Result<>();
}

}  // namespace azkctl::local::kubernetes
