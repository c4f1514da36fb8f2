// A client on a simulated clock, whose server is a function of the test's.
#pragma once

#include <functional>
#include <vector>

#include "base/core/simulated_clock.h"
#include "clients/arm/client.h"

namespace azkctl::arm {

struct TestClient final : http::Transport {
  using Server = std::function<Result<http::Response>(const http::Request&)>;

  explicit TestClient(Server answer) : server(std::move(answer)) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& /*stop*/) override {
    requests.push_back(request);
    times.push_back(clock.now() - core::Time());
    return server(request);
  }

  Server server;
  std::vector<http::Request> requests;
  std::vector<core::Duration> times;
  int logins = 0;
  core::SimulatedClock clock{core::Time()};
  Channel channel{public_cloud("AzureCloud").value(),
                  *this,
                  [this] { return Token{core::Secret("token-" + std::to_string(++logins)), std::chrono::hours(1)}; },
                  clock,
                  {}};
  Client client{channel};
};

}  // namespace azkctl::arm
