#include "clients/arm/token_cache.h"

namespace azkctl::arm {

Result<core::Secret> TokenCache::get() {
  const std::scoped_lock lock(mutex_);
  const core::Time now = clock_.now();
  if (now < renew_at_) return token_;
  if (refusal_) return std::unexpected(*refusal_);

  const Result<Token> fresh = sign_in_();
  if (fresh) {
    token_ = fresh->text;
    expires_at_ = now + fresh->lifetime;
    renew_at_ = expires_at_ - std::min<core::Duration>(std::chrono::minutes(5), fresh->lifetime / 2);
  } else if (now >= expires_at_) {
    Error error = fresh.error();
    // A login that has worked in this run may only have stumbled, as `az` does. Callers try again, as after no reply.
    if (!token_.empty() && error.code != core::codes::interrupted) error.code = core::codes::unreachable;
    if (error.code != core::codes::unreachable) refusal_ = error;
    return std::unexpected(std::move(error));
  }
  return token_;
}

void TokenCache::discard(const core::Secret& token) {
  const std::scoped_lock lock(mutex_);
  if (token.reveal() == token_.reveal()) renew_at_ = expires_at_ = {};
}

}  // namespace azkctl::arm
