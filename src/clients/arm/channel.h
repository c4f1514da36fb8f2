// One ARM request with its token, sent again for as long as that can help.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>

#include "base/http/transport.h"
#include "clients/arm/cloud.h"
#include "clients/arm/login.h"

namespace azkctl::arm {

// The token that all requests share, renewed before it expires.
class TokenCache {
 public:
  using SignIn = std::function<Result<Token>()>;

  TokenCache(SignIn sign_in, core::Clock& clock) : sign_in_(std::move(sign_in)), clock_(clock) {}

  Result<core::Secret> get();

  // Azure refused this token, so the next `get` signs in again, unless another thread has done so by now.
  void discard(const core::Secret& token);

 private:
  SignIn sign_in_;
  core::Clock& clock_;
  std::mutex mutex_;
  core::Secret token_;
  core::Time renew_at_;
  core::Time expires_at_;
  std::optional<Error> refusal_;  // Of the first sign-in: twenty requests must not try a wrong secret twenty times.
};

class Allowance;

// Safe to use from many threads.
class Channel {
 public:
  Channel(Cloud cloud, http::Transport& transport, TokenCache::SignIn sign_in, core::Clock& clock,
          std::stop_token stop);
  ~Channel();

  // The first reply that is a success, or a failure that trying again will not change. `request.url` is absolute, and
  // is refused unless it is the cloud's own: links in replies come through here too. `still_holds` is asked just before
  // the request is sent late: again, or after a wait for its turn.
  Result<http::Response> exchange(http::Request request, const std::function<Result<>()>& still_holds = {});

  // An error if interrupted.
  Result<> pause(core::Duration duration);

  const Cloud& cloud() const { return cloud_; }
  core::Clock& clock() const { return clock_; }

 private:
  Result<http::Response> send_once(http::Request request, const std::function<Result<>()>& just_before);

  Cloud cloud_;
  http::Transport& transport_;
  TokenCache tokens_;
  core::Clock& clock_;
  std::stop_token stop_;
  std::unique_ptr<Allowance> allowance_;
  std::atomic<bool> ever_reached_ = false;
};

}  // namespace azkctl::arm
