// Drives all that is simulated in one cluster: its nodes with their upgrades and pods, its autoscaler, its load
// balancers and its disks.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "local/kubernetes/autoscaler.h"
#include "local/kubernetes/nodes.h"
#include "local/kubernetes/rollouts.h"
#include "local/kubernetes/site.h"
#include "local/kubernetes/watch.h"

namespace azkctl::local::kubernetes {

using ReportError = std::function<void(const Error&)>;

class StandIns {
 public:
  // What fails is told to `report_error`, and tried again.
  StandIns(Site site, const kube::Access& access, ReportError report_error);

  // Once, before the first step.
  Result<> prepare();

  // Acts on what has changed in Azure and in Kubernetes since the last step.
  void step();

 private:
  using Act = Result<> (*)(Site&, const Json& object);

  struct Controller {
    Controller(const kube::Access& access, const std::string& path, core::Clock& clock, Act action)
        : watch(access, path, clock), act(action) {}

    Watch watch;
    Act act;
  };

  struct Task {
    Act act = nullptr;
    core::Document object;
    core::Time due;
    bool has_failed = false;
  };

  PoolNames follow_azure();
  void follow_pools(PoolNames changed);
  void collect(Controller& controller);

  Site site_;
  ReportError report_error_;
  core::Time all_pools_due_;
  PoolNames waiting_pools_;  // Whose new nodes are to turn Ready.
  core::Time waiting_pools_due_;
  std::uint64_t revision_ = 0;  // Of the cloud, when the cluster was last read.
  Rollouts rollouts_;
  Autoscaler autoscaler_;
  std::deque<Controller> controllers_;
  std::map<std::string, Task> tasks_;  // By the object's uid: only its latest state matters.
};

}  // namespace azkctl::local::kubernetes
