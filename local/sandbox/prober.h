// A load balancer's health probe of one backend.
#pragma once

#include <atomic>
#include <thread>

#include "local/sandbox/network_namespace.h"
#include "local/sandbox/topology.h"

namespace azkctl::local::sandbox {

// Probes from the router every second, whatever the probe's interval, as the cloud's other waits are short too.
class Prober {
 public:
  Prober(const NetworkNamespace& router, const Probe& probe);

  bool passes() const { return passes_; }
  void request_stop() { thread_.request_stop(); }

 private:
  std::atomic<bool> passes_ = false;
  std::jthread thread_;
};

}  // namespace azkctl::local::sandbox
