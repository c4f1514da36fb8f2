// A Lease in the cluster lets one run at a time change it. Where the API is out of reach, a run stops when
// it meets another's change: see clients/arm/sightings.h.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "base/core/task_group.h"
#include "clients/kube/lease.h"
#include "job/cluster_api.h"

namespace azkctl {

// A killed run blocks the next for so long.
inline constexpr auto lease_duration = std::chrono::seconds(15);

// The error for a lease that another run holds.
std::unexpected<Error> held_by(const kube::Lease& lease);

// The leases of one run. It renews them while it lives, and then frees them. Safe to use from many threads.
class Leases {
 public:
  explicit Leases(const Session& session);
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;
  ~Leases();

  // Waits out a lease that nobody renews, and fails with the name of a holder who does. It also fails if the plan saw
  // the lease, and it is no longer of that revision, or if Kubernetes refuses the lease. Only where no API works does
  // the run go on without one.
  Result<> take(ClusterApi& api, const std::optional<std::string>& planned_at,
                const std::function<void(const std::string&)>& tell);

  // Fails once another run has taken a lease of ours, as it can while this machine sleeps.
  Result<> check() const;

  // The same, and while a lease has lapsed for want of renewal, it waits until that is ours again.
  Result<> confirm(const std::function<void(const std::string&)>& tell) const;

  // Frees them all. No other step may be at work.
  void give_up();

 private:
  void keep(const ClusterApi* api, const kube::Client& client);
  bool has_lapsed() const;

  const Session& session_;
  std::string holder_;
  mutable std::mutex mutex_;                         // Never held during a request.
  std::map<const ClusterApi*, core::Time> renewed_;  // Of those that we hold.
  std::optional<Error> lost_;
  std::stop_source done_;
  core::TaskGroup keepers_;
};

}  // namespace azkctl
