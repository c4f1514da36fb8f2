#include "clients/arm/channel.h"

#include <fmt/format.h>

#include "base/http/url.h"
#include "base/pki/digest.h"
#include "clients/arm/allowance.h"
#include "clients/arm/failure.h"

namespace azkctl::arm {
namespace {

using namespace std::chrono_literals;

// How long one request may be tried, for each kind of failure.
struct RetryLimit {
  int attempts = 1;
  core::Duration time = 1h;
};

RetryLimit retry_limit_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::Retry: return {.attempts = 10};
    case Remedy::Wait: return {.attempts = 1000};
    case Remedy::Replicate: return {.attempts = 100, .time = 10min};
    case Remedy::RenewToken: return {.attempts = 4};
    case Remedy::GiveUp:
    case Remedy::Reread: break;
  }
  return {};
}

// Doubles from a quarter second to half a minute. The random part keeps throttled requests from returning together.
core::Duration backoff(int attempt) {
  const core::Duration base = std::min<core::Duration>(250ms * (1U << std::min(attempt - 1, 7)), 30s);
  return base + base * static_cast<unsigned char>(pki::random_bytes(1)[0]) / 1024;
}

Result<> check_origin(const std::string& url, const Cloud& cloud) {
  const http::Url target = TRY(http::parse_url(url));
  const http::Url own = TRY(http::parse_url(cloud.resource_manager));
  if (target.same_origin(own) && target.scheme == "https") return {};
  return fail(fmt::format("refusing to send a token to {}://{}:{}, which is not {}", target.scheme, target.host,
                          target.port, cloud.resource_manager));
}

}  // namespace

Channel::Channel(Cloud cloud, http::Transport& transport, TokenCache::SignIn sign_in, core::Clock& clock,
                 std::stop_token stop)
    : cloud_(std::move(cloud)),
      transport_(transport),
      tokens_(std::move(sign_in), clock),
      clock_(clock),
      stop_(std::move(stop)),
      allowance_(std::make_unique<Allowance>(clock)) {}

Channel::~Channel() = default;

Result<http::Response> Channel::exchange(http::Request request, const std::function<Result<>()>& still_holds) {
  TRY(check_origin(request.url, cloud_));
  request.headers["Accept"] = "application/json";
  if (!request.body.empty()) request.headers["Content-Type"] = "application/json";

  const core::Time start = clock_.now();
  std::map<Remedy, int> attempts;
  const auto check_if_late = [&] {
    return still_holds && (!attempts.empty() || clock_.now() - start > 1s) ? still_holds() : Result<>();
  };
  while (true) {
    Result<http::Response> response = send_once(request, check_if_late);
    if (response ? response->ok() : response.error().code != core::codes::unreachable) return response;

    const Failure failure = response ? failure_of(*response) : Failure{};
    const Remedy remedy = response ? remedy_for(failure) : Remedy::Retry;
    // A machine that is offline should hear so at once; a long run should outlast a lost connection.
    const RetryLimit limit = response ? retry_limit_for(remedy) : RetryLimit{.attempts = ever_reached_ ? 20 : 4};
    // A reply that says to wait shows that the service works, so the count of transient errors starts again.
    if (remedy == Remedy::Wait || remedy == Remedy::Replicate)
      attempts[Remedy::Retry] = attempts[Remedy::RenewToken] = 0;
    const int attempt = ++attempts[remedy];
    if (attempt >= limit.attempts || clock_.now() - start >= limit.time) return response;
    if (remedy != Remedy::RenewToken) TRY(pause(std::max(failure.retry_after.value_or(backoff(attempt)), backoff(1))));
  }
}

Result<> Channel::pause(core::Duration duration) {
  if (!clock_.sleep_for(duration, stop_)) return core::interrupted();
  return {};
}

Result<http::Response> Channel::send_once(http::Request request, const std::function<Result<>()>& just_before) {
  if (stop_.stop_requested()) return core::interrupted();
  return allowance_->spend(charges_of(request), stop_, [&]() -> Result<http::Response> {
    const core::Secret token = TRY(tokens_.get());
    TRY(just_before());
    request.headers["Authorization"] = "Bearer " + token.reveal();
    request.headers["x-ms-client-request-id"] = pki::random_uuid();
    http::Response response = TRY(transport_.send(request, stop_));
    ever_reached_ = true;
    if (response.status == 401) tokens_.discard(token);
    return response;
  });
}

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
    // A login that has worked in this run may have failed only this once, as `az` sometimes does. Callers try again, as
    // after no reply.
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
