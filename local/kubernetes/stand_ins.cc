#include "local/kubernetes/stand_ins.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "local/kubernetes/disks.h"
#include "local/kubernetes/kubelet.h"
#include "local/kubernetes/load_balancers.h"
#include "local/kubernetes/nodes.h"
#include "local/kubernetes/system.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr core::Duration until_ready = std::chrono::milliseconds(700);
constexpr core::Duration until_ready_in_rollout = std::chrono::milliseconds(100);
constexpr core::Duration between_heartbeats = std::chrono::seconds(10);
constexpr core::Duration between_tries = std::chrono::seconds(1);

}  // namespace

StandIns::StandIns(Site site, const kube::Access& access, ReportError report_error)
    : site_(std::move(site)), report_error_(std::move(report_error)) {
  controllers_.emplace_back(access, "/api/v1/pods", site_.clock, run_pod);
  controllers_.emplace_back(access, "/api/v1/services", site_.clock, balance_service);
  controllers_.emplace_back(access, "/api/v1/persistentvolumeclaims", site_.clock, provision_claim);
  controllers_.emplace_back(access, "/api/v1/persistentvolumes", site_.clock, reclaim_volume);
}

Result<> StandIns::prepare() {
  const Json pods = TRY(site_.api.list("/api/v1/pods"));
  for (const Json& pod : pods) site_.addresses.note(core::text_at(pod, "/status/podIP"));
  return install_system(site_);
}

void StandIns::step() {
  follow_pools(follow_azure());
  if (const Result<> rolled = rollouts_.step(site_); !rolled) report_error_(rolled.error());
  if (const Result<> scaled = autoscaler_.step(site_); !scaled) report_error_(scaled.error());
  for (Controller& controller : controllers_) collect(controller);
  for (auto entry = tasks_.begin(); entry != tasks_.end();) {
    Task& task = entry->second;
    if (task.due > site_.clock.now()) {
      ++entry;
      continue;
    }
    // A conflict means that the object has changed, and that change will come as a task of its own.
    const Result<> done = task.act(site_, *task.object);
    if (done || done.error().code == "Conflict" || done.error().code == "NotFound") {
      entry = tasks_.erase(entry);
      continue;
    }
    if (!std::exchange(task.has_failed, true)) report_error_(done.error());
    task.due = site_.clock.now() + between_tries;
  }
}

// Returns the pools that have changed, come or gone.
PoolNames StandIns::follow_azure() {
  constexpr auto network_pointer = "/properties/networkProfile";
  constexpr auto pools_pointer = "/properties/agentPoolProfiles";
  const std::uint64_t revision = site_.cloud.revision();
  if (std::exchange(revision_, revision) == revision) return {};
  const core::Document before = site_.cluster;
  const core::Document now = read_cluster(site_.cloud, core::text_at(*before, "/id"));
  if (core::at(*now, "/properties/resourceUID") != core::at(*before, "/properties/resourceUID")) return {};
  site_.cluster = now;
  if (core::at(*now, network_pointer) != core::at(*before, network_pointer)) {
    if (const Result<> installed = install_system(site_); !installed) report_error_(installed.error());
  }
  PoolNames changed;
  for (const auto& [one, other] : {std::pair(before, now), std::pair(now, before)}) {
    for (const Json& pool : core::list_at(*one, pools_pointer)) {
      if (!std::ranges::contains(core::list_at(*other, pools_pointer), pool))
        changed.insert(core::text_at(pool, "/name"));
    }
  }
  return changed;
}

// Between two heartbeats, only the pools that need it are looked at.
void StandIns::follow_pools(PoolNames changed) {
  const core::Time now = site_.clock.now();
  const bool takes_all = now >= all_pools_due_;
  if (takes_all || now >= waiting_pools_due_) changed.merge(std::exchange(waiting_pools_, {}));
  if (!takes_all && changed.empty()) return;

  Result<PoolNames> waiting = sync_nodes(site_, takes_all ? PoolNames() : changed);
  if (!waiting) {
    if (waiting.error().code != "Conflict") report_error_(waiting.error());
    all_pools_due_ = site_.clock.now() + until_ready;
    return;
  }
  if (takes_all) all_pools_due_ = site_.clock.now() + between_heartbeats;
  if (waiting_pools_.empty())
    waiting_pools_due_ = site_.clock.now() + (rollouts_.is_busy() ? until_ready_in_rollout : until_ready);
  waiting_pools_.merge(*waiting);
}

void StandIns::collect(Controller& controller) {
  for (const core::Document& event : controller.watch.take()) {
    const Json& object = core::at(*event, "/object");
    const std::string uid = core::text_at(object, "/metadata/uid");
    if (core::text_at(*event, "/type") == "DELETED") {
      if (core::text_at(object, "/kind") == "Pod") forget_pod(site_, object);
      tasks_.erase(uid);
    } else if (!uid.empty()) {
      tasks_[uid] = {.act = controller.act, .object = object};
    }
  }
}

}  // namespace azkctl::local::kubernetes
