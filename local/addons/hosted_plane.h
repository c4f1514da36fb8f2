// What the pods of one hosted control plane would run: a real control plane on loopback, with an etcd of its own, and
// the stand-ins for the tenant's add-ons.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "local/kubernetes/control_plane.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::addons {

// One AKS cluster, as its tenants need it.
struct Management {
  azure::Cloud& cloud;
  sandbox::Guests* guests = nullptr;  // Null when machines are only records.
  core::Clock& clock;
  kubernetes::Programs programs;
  std::filesystem::path folder;  // Has a subfolder for each tenant, named by its uid.
  std::string subnet;
};

// It has a thread. One set of programs stands for all replicas, so a change of plan is a few seconds' pause.
class HostedPlane {
 public:
  HostedPlane(const Management& management, const std::string& uid);

  // Takes the plans of the running pods, the newest first, and runs the first that works. A plan is the JSON text in a
  // pod's annotation: see `plan_pointer` in tenant_operator.h.
  void offer(std::vector<std::string> plans);

  // In place of a plan, for a control plane that is to have no pod: its datastore runs all the same.
  static constexpr auto asleep = "asleep";

  // Whether this plan serves or has failed. Nothing while it does neither.
  std::optional<Result<>> outcome(const std::string& plan);

  int port();  // 0 until it has served.

 private:
  void keep_running(const std::stop_token& stop);
  std::string choose();
  Result<> run(const std::string& plan, const std::stop_token& stop);
  Result<> keep_serving(kubernetes::ControlPlane& plane, const std::string& plan, const std::stop_token& stop);

  const Management& management_;
  std::filesystem::path folder_;
  std::mutex mutex_;  // Guards the next five.
  std::vector<std::string> plans_;
  std::map<std::string, Error> failures_;
  core::Time retry_due_;
  std::string serving_;
  int port_ = 0;
  std::jthread thread_;
};

// Leaves out the arguments that name a file or a host, since they mean the pod's and not this machine's.
std::vector<std::string> harmless_arguments(const Json& arguments);

}  // namespace azkctl::local::addons
