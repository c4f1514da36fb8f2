#include "job/leases.h"

#include <fmt/format.h>

#include "base/pki/digest.h"

namespace azkctl {
namespace {

using namespace std::chrono_literals;

constexpr auto between_renewals = 3s;
constexpr auto lease_request_timeout = 5s;
// Enough for a control plane of one machine to restart.
constexpr auto longest_lapse = 5min;
constexpr auto lease_taken = "TurnTaken";
constexpr auto changed_since = "another run has changed the cluster since the plan was made";

// Whether Kubernetes itself has said no, as against a certificate that does not fit.
bool is_an_answer(const Error& error) { return !error.code.empty(); }

// Two machines' clocks may differ, so a lease ends when it has been seen unchanged for its duration, as in client-go.
Result<> acquire(const Session& session, const kube::Client& client, const std::string& holder,
                 const std::optional<std::string>& planned_at, const std::function<void(const std::string&)>& tell) {
  const kube::Lease first = TRY(kube::read_lease(client));
  if (planned_at && first.revision != *planned_at && first.holder != holder)
    return first.holder.empty() ? fail(changed_since, "run this again", lease_taken) : held_by(first);
  const core::Time start = session.clock.now();
  if (!first.holder.empty() && first.holder != holder && start - first.renewed < 1h) {
    tell(fmt::format("{} holds the cluster's lease; checking whether that run is still active", first.holder));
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

std::unexpected<Error> held_by(const kube::Lease& lease) {
  return fail(fmt::format("{} has been changing the cluster since {}", lease.holder, core::timestamp(lease.acquired)),
              "let that run end, then run this again", lease_taken);
}

Leases::Leases(const Session& session)
    : session_(session),
      holder_(fmt::format("{} (run {})", session.person, pki::hex(pki::random_bytes(3)))),
      keepers_(session.clock) {}

Leases::~Leases() { done_.request_stop(); }

Result<> Leases::take(ClusterApi& api, const std::optional<std::string>& planned_at,
                      const std::function<void(const std::string&)>& tell) {
  if (const std::scoped_lock lock(mutex_); renewed_.contains(&api)) return {};
  const Result<kube::Client> client =
      api.client().transform([](const kube::Client& usual) { return usual.brief(lease_request_timeout); });
  Result<> acquired = client.transform([](const kube::Client&) {});
  for (int tries = 3; client && tries > 0; --tries) {
    acquired = acquire(session_, *client, holder_, planned_at, tell);
    if (acquired || !is_transient(acquired.error()) || is_out_of_reach(acquired.error())) break;
  }
  if (session_.stop.stop_requested()) return core::interrupted();
  if (!acquired) {
    Error error = acquired.error();
    if (error.code == lease_taken) return acquired;
    if (error.code == "Conflict") return fail("another run keeps taking the cluster's lease", "run this again");
    // A cluster whose API is broken must still be mended or destroyed. Nobody else gets its lease either.
    if (!client || is_transient(error) || is_out_of_reach(error) || !is_an_answer(error)) return {};
    error.help = "get the right to write Leases in kube-system, or pass --infra-only to go on without the lease";
    return core::fail_in("cannot take the cluster's lease, which keeps two runs apart", std::move(error));
  }

  const std::scoped_lock lock(mutex_);
  if (renewed_.emplace(&api, session_.clock.now()).second)
    keepers_.spawn([this, &api, client] { keep(&api, *client); });
  return {};
}

void Leases::give_up() {
  done_.request_stop();
  keepers_.wait();
  done_ = {};
  const std::scoped_lock lock(mutex_);
  renewed_.clear();
}

Result<> Leases::check() const {
  const std::scoped_lock lock(mutex_);
  return lost_ ? std::unexpected(*lost_) : Result<>();
}

// The API may be down for all, or be out of this machine's reach alone while another run takes over.
Result<> Leases::confirm(const std::function<void(const std::string&)>& tell) const {
  if (has_lapsed()) tell("waiting until the cluster's lease can be renewed");
  for (const core::Time start = session_.clock.now(); check() && has_lapsed();) {
    if (session_.clock.now() - start >= longest_lapse) {
      return fail("the cluster's lease could not be renewed, so another run may have taken over",
                  "check that the Kubernetes API answers from this machine, then run this again");
    }
    if (!session_.clock.sleep_for(1s, session_.stop)) return core::interrupted();
  }
  return check();
}

bool Leases::has_lapsed() const {
  const core::Time now = session_.clock.now();
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(renewed_, [&](const auto& held) { return now - held.second >= lease_duration; });
}

void Leases::keep(const ClusterApi* api, const kube::Client& client) {
  for (bool goes_on = true; goes_on;) {
    goes_on = session_.clock.sleep_for(between_renewals, done_.get_token());
    Result<kube::Lease> lease = kube::read_lease(client);
    if (!lease) continue;
    if (lease->holder != holder_ && !lease->revision.empty()) {
      const std::scoped_lock lock(mutex_);
      lost_ = lease->holder.empty() ? Error{changed_since} : held_by(*lease).error();
      return;
    }
    const core::Time now = session_.clock.now();
    if (!kube::write_lease(client, {goes_on ? holder_ : "", lease->acquired, now, lease_duration, lease->revision}))
      continue;
    const std::scoped_lock lock(mutex_);
    renewed_[api] = now;
  }
}

}  // namespace azkctl
