// A watch on one collection of a Kubernetes API server.
#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "clients/kube/client.h"

namespace azkctl::local::kubernetes {

// Each connection begins with every object that exists, so a broken one misses only deletions.
class Watch {
 public:
  Watch(const kube::Access& access, const std::string& path, core::Clock& clock);

  // The events, {"type", "object"}, that have come since the last call.
  std::vector<core::Document> take();

 private:
  void listen(const kube::Access& access, const std::string& path, core::Clock& clock, const std::stop_token& stop);

  std::mutex mutex_;
  std::string received_;
  std::jthread thread_;
};

}  // namespace azkctl::local::kubernetes
