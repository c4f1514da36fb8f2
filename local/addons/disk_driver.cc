#include "local/addons/disk_driver.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <nlohmann/json.hpp>

#include "local/addons/data_disks.h"
#include "local/azure/catalog.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/node_model.h"
#include "local/kubernetes/objects.h"
#include "local/kubernetes/volumes.h"

namespace azkctl::local::addons {
namespace {

constexpr std::string_view plugin_program =
#include "local/addons/disk_plugin.py.inc"
    ;
constexpr std::string_view plugin_script =
#include "local/addons/disk_plugin.sh.inc"
    ;
constexpr auto attacher_finalizer = "external-attacher/disk-csi-azure-com";

// A claim that does not wait for its pod gets the zone of any node.
std::string zone_for(const Cluster& cluster, const std::string& selected_node) {
  for (const auto& [name, machine] : cluster.machines) {
    if (selected_node.empty() ? cluster.nodes.contains(name) && !machine.zone.empty() : name == selected_node)
      return zone_of(machine);
  }
  return "";
}

// The real driver does not put azure.json's tags on a disk.
Result<> provision(const Cluster& cluster, const Caller& caller, const CloudConfig& config, const Json& claim) {
  kubernetes::DiskRequest request = TRY(kubernetes::disk_request_of(cluster.api, claim));
  request.place_in(zone_for(cluster, request.node));
  const azure::ResourceId own = azure::parse_id(config.group);
  const std::string id = "/subscriptions/" + own.subscription + "/resourceGroups/" +
                         request.parameter("resourceGroup", own.group) + "/providers/Microsoft.Compute/disks/" +
                         request.name;
  Json disk = request.disk();
  disk["location"] = config.location;
  TRY(caller.put(id, disk));
  return kubernetes::create_volume(cluster.api, request, id);
}

Result<> sync_attachment(const Cluster& cluster, const Caller& caller, const CloudConfig& config,
                         const Json& attachment) {
  const std::string path = "/apis/storage.k8s.io/v1/volumeattachments/" + core::text_at(attachment, "/metadata/name");
  const Json volume = TRY(
      cluster.api.get("/api/v1/persistentvolumes/" + core::text_at(attachment, "/spec/source/persistentVolumeName")));
  const std::string disk = core::text_at(volume, "/spec/csi/volumeHandle");
  const std::string node = core::text_at(attachment, "/spec/nodeName");
  const auto machine = cluster.machines.find(node);
  if (kubernetes::is_being_deleted(attachment)) {
    const std::string holder =
        machine != cluster.machines.end() ? machine->second.id : core::text_at(*TRY(caller.find(disk)), "/managedBy");
    if (!holder.empty()) TRY(detach_disk(caller, holder, disk));
    return kubernetes::set_finalizer(cluster.api, path, attachment, attacher_finalizer, false);
  }
  if (machine == cluster.machines.end()) return fail("no running machine is the node " + node);
  TRY(kubernetes::set_finalizer(cluster.api, path, attachment, attacher_finalizer, true));
  const std::string caching =
      kubernetes::parameter_in(core::at(volume, "/spec/csi/volumeAttributes"), "cachingMode", "ReadOnly");
  const Result<std::int64_t> lun = attach_disk(caller, config, machine->second, disk, caching);
  if (!lun && lun.error().code == busy) return std::unexpected(lun.error());
  // Kubernetes passes the error on to the pod.
  const Json status =
      lun ? Json{{"attached", true}, {"attachmentMetadata", {{"LUN", std::to_string(*lun)}}}, {"attachError", nullptr}}
          : Json{{"attachError", {{"message", lun.error().message}}}};
  TRY(cluster.api.merge_patch(path + "/status", {{"status", status}}));
  return lun.transform([](std::int64_t) {});
}

void run_disk_controller(Cluster& cluster, const Caller& caller, const CloudConfig& config) {
  for (const auto& [name, claim] : cluster.claims) {
    if (kubernetes::waits_for_disk(*claim))
      cluster.reconcile(*claim, "ProvisioningFailed", "", [&] { return provision(cluster, caller, config, *claim); });
  }
  std::set<std::string> attached;
  for (const auto& [name, attachment] : cluster.attachments) {
    if (core::text_at(*attachment, "/spec/attacher") != kubernetes::disk_driver) continue;
    attached.insert(core::text_at(*attachment, "/spec/source/persistentVolumeName"));
    if (core::flag_at(*attachment, "/status/attached") && !kubernetes::is_being_deleted(*attachment)) continue;
    cluster.reconcile(*attachment, kubernetes::is_being_deleted(*attachment) ? "DetachFailed" : "AttachFailed", "",
                      [&] { return sync_attachment(cluster, caller, config, *attachment); });
  }
  for (const auto& [name, volume] : cluster.volumes) {
    if (attached.contains(name)) continue;
    cluster.reconcile(*volume, "VolumeFailedDelete", core::text_at(*volume, "/metadata/resourceVersion"), [&] {
      return kubernetes::reclaim(cluster.api, *volume, [&](const std::string& disk) { return caller.remove(disk); });
    });
  }
}

std::int64_t disk_slots(const Worker& worker) {
  if (const std::int64_t limit = core::parse_integer(worker.flag("volume-attach-limit")).value_or(-1); limit >= 0)
    return limit;
  const azure::Size* size = azure::find_size(worker.host.size);
  constexpr std::int64_t unknown_size = 16;
  return (size == nullptr ? unknown_size : size->data_disks.value_or(unknown_size)) -
         core::parse_integer(worker.flag("reserved-data-disk-slot-num")).value_or(0);
}

}  // namespace

Result<CloudConfig> DiskDriver::config_of(const Cluster& cluster, const Worker& worker) {
  if (const auto known = configs_.find(worker.container_id()); known != configs_.end()) return known->second;
  Result<std::string> text =
      cluster.read_secret(worker.flag("cloud-config-secret-namespace"), worker.flag("cloud-config-secret-name"));
  if (!text) {
    const Result<std::string> file = cluster.read_file(worker, "/etc/kubernetes/azure.json");
    if (!file) return fail("no azure.json: " + text.error().message + ", and " + file.error().message);
    text = file;
  }
  CloudConfig config = TRY(parse_cloud_config(*text));
  if (config.vm_type == "vmss" && worker.flag("disable-avset-nodes") == "true")
    config.disables_availability_sets = true;
  return configs_[worker.container_id()] = config;
}

void DiskDriver::run_plugins(Cluster& cluster) {
  std::map<std::string, Worker> gone = std::exchange(plugins_, {});
  for (const Worker& worker : cluster.workers("azurediskplugin-node")) {
    gone.erase(worker.node);
    plugins_[worker.node] = worker;
    cluster.reconcile(*worker.pod, "FailedToRegister", worker.container_id(), [&]() -> Result<> {
      TRY(cluster.run_script(worker, plugin_script,
                             {"start", worker.node, zone_of(worker.host), std::to_string(disk_slots(worker))},
                             plugin_program));
      return kubernetes::set_start_gate(cluster.api, cluster.clock, *worker.pod, {});
    });
  }
  // This fails if the machine has stopped, and with it the plugin.
  for (const auto& [node, worker] : gone) std::ignore = cluster.run_script(worker, plugin_script, {"stop"});
}

void DiskDriver::run(Cluster& cluster) {
  run_plugins(cluster);
  const std::vector<Worker> workers = cluster.workers("azurediskplugin-controller");
  std::erase_if(configs_,
                [&](const auto& known) { return !std::ranges::contains(workers, known.first, &Worker::container_id); });
  bool has_leader = false;
  for (const Worker& worker : workers) {
    const Result<CloudConfig> config = config_of(cluster, worker);
    if (cluster.stays_running(worker, config.transform([](const CloudConfig&) {})) && !std::exchange(has_leader, true))
      run_disk_controller(cluster, Caller(cluster.cloud, worker.host, *config), *config);
  }
}

}  // namespace azkctl::local::addons
