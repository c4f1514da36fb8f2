#include "local/azure/throttling/throttle.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace azkctl::local::azure {
namespace {

bool is_for_compute(const Call& call) { return core::equals_ignoring_case(call.id.provider(), "Microsoft.Compute"); }

// No throttled request to Network is on record, so its code is that of the status.
Refusal throttled_by_provider(const Call& call, const BucketRule& rule, std::int64_t seconds) {
  Refusal refusal{.status = 429,
                  .code = "TooManyRequests",
                  .message = fmt::format("There were too many {} requests for {}.", rule.name,
                                         rule.holder.empty() ? "the subscription" : rule.holder),
                  .retry_after = seconds};
  if (is_for_compute(call)) refusal.cause = std::exchange(refusal.code, "OperationNotAllowed");
  if (core::equals_ignoring_case(call.id.provider(), "Microsoft.ContainerService")) refusal.code = "Throttled";
  return refusal;
}

}  // namespace

Throttle::Throttle(double time_scale) : scale_(std::max(time_scale, 0.01)) {}

Answer<http::Headers> Throttle::admit(const Call& call, core::Time now) {
  const BucketRule own = manager_bucket(call);
  if (const std::int64_t seconds = seconds_to_wait(own, now); seconds > 0) {
    return std::unexpected(Refusal{.status = 429,
                                   .code = "SubscriptionRequestsThrottled",
                                   .message = fmt::format("The subscription has made too many {}.", own.name),
                                   .retry_after = seconds,
                                   .from_gateway = true});
  }
  const auto take = [&](const BucketRule& rule) { return static_cast<std::int64_t>(--refilled(rule, now).tokens); };
  const std::int64_t left = take(own);
  constexpr std::int64_t principals = 15;  // All together get so many times the share of one.
  http::Headers headers{
      {"x-ms-ratelimit-remaining-subscription-" + own.name, std::to_string(left)},
      {"x-ms-ratelimit-remaining-subscription-global-" + own.name, std::to_string(left * principals)}};

  const std::vector<BucketRule> rules = provider_buckets(call);
  for (const BucketRule& rule : rules) {
    if (const std::int64_t seconds = seconds_to_wait(rule, now); seconds > 0)
      return std::unexpected(throttled_by_provider(call, rule, seconds));
  }
  std::vector<std::string> policies;
  policies.reserve(rules.size());
  for (const BucketRule& rule : rules)
    policies.push_back(fmt::format("Microsoft.Compute/{};{}", rule.name, take(rule)));
  if (is_for_compute(call) && !policies.empty())
    headers["x-ms-ratelimit-remaining-resource"] = core::join(policies, ",");
  return headers;
}

Throttle::Bucket& Throttle::refilled(const BucketRule& rule, core::Time now) {
  Bucket& bucket = buckets_.try_emplace(rule.name + core::lower(rule.holder), Bucket{rule.size, now}).first->second;
  const std::chrono::duration<double> period(rule.seconds * scale_);
  const double passed = (now - bucket.counted) / period;
  const double periods = rule.at_once ? std::floor(passed) : passed;
  bucket.tokens = std::min(rule.size, bucket.tokens + (periods * rule.refill));
  bucket.counted += std::chrono::round<core::Duration>(periods * period);
  return bucket;
}

std::int64_t Throttle::seconds_to_wait(const BucketRule& rule, core::Time now) {
  const Bucket& bucket = refilled(rule, now);
  if (bucket.tokens >= 1) return 0;
  const double periods = rule.at_once ? 1 : (1 - bucket.tokens) / rule.refill;
  const std::chrono::duration<double> counted_for = now - bucket.counted;
  return std::max(1LL, std::llround(std::ceil((periods * rule.seconds * scale_) - counted_for.count())));
}

}  // namespace azkctl::local::azure
