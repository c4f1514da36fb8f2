// The token that all requests share, renewed before it expires.
#pragma once

#include <functional>
#include <mutex>

#include "clients/arm/login.h"

namespace azkctl::arm {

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

}  // namespace azkctl::arm
