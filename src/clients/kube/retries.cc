// Retries after an API server's transient errors: a reset connection, a busy gateway, a restart behind a load balancer.

#include <atomic>

#include "clients/kube/client.h"

namespace azkctl::kube {
namespace {

class RetryingTransport final : public http::Transport {
 public:
  RetryingTransport(std::shared_ptr<http::Transport> inner, core::Clock& clock)
      : inner_(std::move(inner)), clock_(clock) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    const core::Time start = clock_.now();
    for (core::Duration pause(10);; pause *= 2) {
      Result<http::Response> response = inner_->send(request, stop);
      if (response) ever_reached_ = true;
      const bool is_transient =
          response ? response->status > 501 || (response->status == 429 && !request.url.ends_with("/eviction"))
                   : response.error().code == core::codes::unreachable;
      // Whoever cannot reach it at all should hear so at once.
      const core::Duration timeout =
          std::min<core::Duration>(request.timeout, std::chrono::seconds(ever_reached_ ? 10 : 1));
      if (!is_transient || clock_.now() + pause - start > timeout) return response;
      if (!clock_.sleep_for(pause, stop)) return core::interrupted();
    }
  }

 private:
  std::shared_ptr<http::Transport> inner_;
  core::Clock& clock_;
  std::atomic<bool> ever_reached_ = false;
};

}  // namespace

std::shared_ptr<http::Transport> with_retries(std::shared_ptr<http::Transport> transport, core::Clock& clock) {
  return std::make_shared<RetryingTransport>(std::move(transport), clock);
}

}  // namespace azkctl::kube
