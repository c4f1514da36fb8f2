#include "local/addons/passes.h"

#include <deque>
#include <set>

#include <nlohmann/json.hpp>

#include "local/addons/autoscaler.h"
#include "local/addons/calico.h"
#include "local/addons/cloud_controller.h"
#include "local/addons/disk_driver.h"
#include "local/addons/node_manager.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/watch.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_polls = std::chrono::milliseconds(250);
constexpr core::Duration between_idle_passes = std::chrono::seconds(2);
constexpr core::Duration between_lists = std::chrono::seconds(30);

// Follows a collection by its watch. Listing it now and then finds the deletions that a broken watch has missed.
class Mirror {
 public:
  Mirror(const kube::Access& access, std::string path, core::Clock& clock, Objects& objects)
      : path_(std::move(path)), objects_(objects), watch_(access, path_, clock) {}

  Result<> list(const kube::Client& api) {
    const Json listing = TRY(api.get(path_));
    std::string kind = core::text_at(listing, "/kind");
    if (kind.ends_with("List")) kind.resize(kind.size() - std::string_view("List").size());
    objects_.clear();
    for (Json object : core::list_at(listing, "/items")) {
      object.update({{"apiVersion", core::at(listing, "/apiVersion")}, {"kind", kind}});
      objects_[key_of(object)] = object;
    }
    return {};
  }

  // Whether anything has changed.
  bool follow() {
    bool changed = false;
    for (const core::Document& event : watch_.take()) {
      const Json& object = core::at(*event, "/object");
      if (core::text_at(object, "/metadata/uid").empty()) continue;
      objects_[key_of(object)] = object;
      if (core::text_at(*event, "/type") == "DELETED") objects_.erase(key_of(object));
      changed = true;
    }
    return changed;
  }

 private:
  static std::string key_of(const Json& object) {
    const std::string namespace_name = core::text_at(object, "/metadata/namespace");
    return (namespace_name.empty() ? "" : namespace_name + "/") + core::text_at(object, "/metadata/name");
  }

  std::string path_;
  Objects& objects_;
  kubernetes::Watch watch_;
};

// A node has its machine's host name. On a network that clusters share, the control plane's own group comes first.
// False if the control plane has stopped. A hosted one has no uid.
bool find_machines(Cluster& cluster, const azure::Machine& control_plane) {
  std::set<std::string> running;
  for (const azure::Machine& machine : cluster.guests.running()) running.insert(machine.uid);
  cluster.machines.clear();
  for (const azure::Machine& machine : cluster.cloud.machines()) {
    if (!running.contains(machine.uid) || !azure::is_within(machine.subnet, azure::parse_id(control_plane.subnet).root))
      continue;
    const std::string name = core::lower(machine.computer_name);
    if (!cluster.machines.contains(name) || azure::is_within(machine.id, azure::parse_id(control_plane.id).scope))
      cluster.machines[name] = machine;
  }
  return control_plane.uid.empty() || running.contains(control_plane.uid);
}

}  // namespace

void run_passes(Cluster& cluster, const kube::Access& access, const azure::Machine& control_plane) {
  if (!cluster.api.get("/api/v1/namespaces/kube-system")) return;
  std::deque<Mirror> mirrors;
  mirrors.emplace_back(access, "/api/v1/nodes", cluster.clock, cluster.nodes);
  mirrors.emplace_back(access, "/api/v1/pods", cluster.clock, cluster.pods);
  mirrors.emplace_back(access, "/api/v1/services", cluster.clock, cluster.services);
  mirrors.emplace_back(access, "/api/v1/persistentvolumeclaims", cluster.clock, cluster.claims);
  mirrors.emplace_back(access, "/api/v1/persistentvolumes", cluster.clock, cluster.volumes);
  mirrors.emplace_back(access, "/apis/storage.k8s.io/v1/volumeattachments", cluster.clock, cluster.attachments);

  Calico calico;
  DiskDriver disk_driver;
  core::Time list_due;
  core::Time pass_due;
  do {
    const bool lists = cluster.clock.now() >= list_due;
    if (lists) list_due = cluster.clock.now() + between_lists;
    bool changed = false;
    for (Mirror& mirror : mirrors) {
      changed = mirror.follow() || changed;
      if (lists && !mirror.list(cluster.api)) return;
    }
    if (!changed && cluster.clock.now() < pass_due) continue;
    if (!find_machines(cluster, control_plane)) return;
    run_node_managers(cluster);
    calico.run(cluster);
    run_cloud_controller(cluster);
    disk_driver.run(cluster);
    run_autoscaler(cluster);
    cluster.end_pass();
    pass_due = cluster.clock.now() + between_idle_passes;
  } while (cluster.clock.sleep_for(between_polls, cluster.stop));
}

}  // namespace azkctl::local::addons
