#include "clients/arm/allowance.h"

#include <algorithm>
#include <cmath>

#include "clients/arm/failure.h"

namespace azkctl::arm {

Result<http::Response> Allowance::spend(const Charges& charges, const std::stop_token& stop,
                                        const std::function<Result<http::Response>()>& send) {
  std::vector<Ticket> tickets;
  const bool has_turn = std::ranges::all_of(charges.limits, [&](const RateLimit& limit) {
    const core::Duration wait = tickets.emplace_back(draw(charges.subscription, limit)).wait;
    return wait == core::Duration::zero() || clock_.sleep_for(wait, stop);
  });
  Result<http::Response> response = has_turn ? send() : core::interrupted();

  const std::scoped_lock lock(mutex_);
  for (const Ticket& ticket : tickets) {
    --ticket.bucket->unanswered;
    ticket.bucket->refill(clock_.now());
    if (response) ticket.bucket->learn(ticket.number, *response);
  }
  // Only by a 429 does AKS tell what is left. Network also answers 429 for a lock, which says nothing of a bucket.
  if (response && response->status == 429 && tickets.size() > 1 && failure_of(*response).has("Throttled")) {
    Bucket& providers = *tickets.front().bucket;
    providers.tokens = std::min<double>(providers.tokens, -providers.unanswered);
  }
  return response;
}

Allowance::Ticket Allowance::draw(const std::string& subscription, const RateLimit& limit) {
  const std::scoped_lock lock(mutex_);
  const Bucket full{.limit = limit, .tokens = limit.size - limit.reserve, .counted = clock_.now()};
  Bucket& bucket = buckets_.try_emplace({subscription, limit.name}, full).first->second;
  bucket.refill(full.counted);
  ++bucket.unanswered;
  --bucket.tokens;
  const std::chrono::duration<double, std::ratio<60>> wait(std::max(0.0, -bucket.tokens) / limit.per_minute);
  return {&bucket, ++bucket.issued, std::chrono::ceil<core::Duration>(wait)};
}

void Allowance::Bucket::refill(core::Time now) {
  const std::chrono::duration<double, std::ratio<60>> passed = now - std::exchange(counted, now);
  tokens = std::min(limit.size - limit.reserve, tokens + (passed.count() * limit.per_minute));
}

void Allowance::Bucket::learn(std::uint64_t number, const http::Response& response) {
  const auto ours_of = [&](std::int64_t left) {
    return std::clamp(static_cast<double>(left), 0.0, limit.size) - limit.reserve - unanswered;
  };
  if (const auto left = remaining_in(limit, response)) {
    // A reply that arrives after those of later requests does not count them, so it may only lower the count.
    tokens = number > heard ? ours_of(*left) : std::min(tokens, ours_of(*left));
    heard = std::max(heard, number);
  }
  if (const auto left = remaining_for_all(limit, response)) tokens = std::min(tokens, ours_of(*left));
}

}  // namespace azkctl::arm
