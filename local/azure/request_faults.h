// What faults do to a request between the client and Resource Manager.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

class RequestFaults {
 public:
  // `manage` carries out the request, or records its refusal.
  http::Response serve(Subscription& subscription, const http::Request& request, const Call& call,
                       const std::function<http::Response(const std::optional<Refusal>&)>& manage);

 private:
  struct Read {
    core::Time time;
    std::string url;
    http::Response response;
  };

  std::deque<Read> recent_;  // From the newest.
};

}  // namespace azkctl::local::azure
