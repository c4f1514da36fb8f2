#include "lifecycle/turns.h"

#include <fmt/format.h>

#include "kube/lease.h"
#include "pki/digest.h"

namespace azkctl::lifecycle {
namespace {

using namespace std::chrono_literals;

constexpr auto between_renewals = 3s;
constexpr auto lease_request_patience = 5s;
constexpr auto turn_taken = "TurnTaken";
constexpr auto changed_since = "another run has changed the cluster since the plan was made";

std::unexpected<Error> held_by(const kube::Lease& lease) {
  return fail(fmt::format("{} has been changing the cluster since {}", lease.holder, core::timestamp(lease.acquired)),
              "let that run end, then run this again", turn_taken);
}

// Two machines' clocks may differ, so a lease ends when it has been seen unchanged for its duration, as in client-go.
Result<> acquire(const Session& session, const kube::Client& client, const std::string& holder,
                 const std::optional<std::string>& planned_at, const std::function<void(const std::string&)>& tell) {
  const kube::Lease first = TRY(kube::read_lease(client));
  if (planned_at && first.revision != *planned_at && first.holder != holder)
    return first.holder.empty() ? fail(changed_since, "run this again", turn_taken) : held_by(first);
  const core::Time start = session.clock.now();
  if (!first.holder.empty() && first.holder != holder && start - first.renewed < 1h) {
    tell(fmt::format("{} holds the lease; seeing whether that run is alive", first.holder));
    while (session.clock.now() - start < std::min<core::Duration>(first.duration, 5min)) {
      if (!session.clock.sleep_for(1s, session.stop)) return core::interrupted();
      // Also if it has ended meanwhile: our plan is from before that.
      if (TRY(kube::read_lease(client)).revision != first.revision) return held_by(first);
    }
  }
  const core::Time now = session.clock.now();
  return kube::write_lease(client, {holder, now, now, lease_duration, first.revision});
}

}  // namespace

Turns::Turns(const Session& session)
    : session_(session),
      holder_(fmt::format("{} (run {})", session.person, pki::hex(pki::random_bytes(3)))),
      keepers_(session.clock) {}

Turns::~Turns() { done_.request_stop(); }

Result<> Turns::take(ClusterApi& api, const std::optional<std::string>& planned_at,
                     const std::function<void(const std::string&)>& tell) {
  if (const std::scoped_lock lock(mutex_); held_.contains(&api)) return {};
  const Result<kube::Client> client =
      api.client().transform([](const kube::Client& usual) { return usual.brief(lease_request_patience); });
  Result<> acquired = client.transform([](const kube::Client&) {});
  for (int tries = 3; client && tries > 0; --tries) {
    acquired = acquire(session_, *client, holder_, planned_at, tell);
    if (acquired || !is_passing(acquired.error()) || is_out_of_reach(acquired.error())) break;
  }
  if (session_.stop.stop_requested()) return core::interrupted();
  // A cluster whose API is broken must still be mended or destroyed.
  if (!acquired) return acquired.error().code == turn_taken ? acquired : Result<>();

  const std::scoped_lock lock(mutex_);
  if (held_.insert(&api).second) keepers_.spawn([this, client] { keep(*client); });
  return {};
}

Result<> Turns::check() const {
  const std::scoped_lock lock(mutex_);
  return lost_ ? std::unexpected(*lost_) : Result<>();
}

// A renewal that fails is no loss: while the API is down, nobody else gets the lease either.
void Turns::keep(const kube::Client& client) {
  for (bool goes_on = true; goes_on;) {
    goes_on = session_.clock.sleep_for(between_renewals, done_.get_token());
    Result<kube::Lease> lease = kube::read_lease(client);
    if (!lease) continue;
    if (lease->holder != holder_ && !lease->revision.empty()) {
      const std::scoped_lock lock(mutex_);
      lost_ = lease->holder.empty() ? Error{changed_since} : held_by(*lease).error();
      return;
    }
    std::ignore = kube::write_lease(
        client, {goes_on ? holder_ : "", lease->acquired, session_.clock.now(), lease_duration, lease->revision});
  }
}

}  // namespace azkctl::lifecycle
