// What a step's task works with while it runs.
#pragma once

#include <type_traits>

#include "clients/arm/driver.h"
#include "engine/executor.h"
#include "job/leases.h"

namespace azkctl {

enum class Drain { Evict, Force, Skip };

struct Draining {
  Drain manner = Drain::Evict;
  core::Duration timeout = std::chrono::minutes(10);

  // For a plan, after "its nodes are".
  std::string in_words() const {
    return manner == Drain::Skip ? "not drained, because of --drain skip" : "drained first";
  }
};

// What a task may use while its step runs.
struct Work {
  const Session& session;
  const engine::Step& step;
  const engine::Pass& pass;
  arm::Driver& driver;
  engine::Events& events;
  Leases& leases;
  Draining draining;

  void tell(const std::string& progress) const { events.progressed(step, progress); }
  Result<> take_lease(ClusterApi& api, const std::optional<std::string>& planned_at = {}) const {
    return leases.take(api, planned_at, std::bind_front(&Work::tell, this));
  }

  // Each of these fails unless the step has declared what it deletes. Inside a cluster that is the step's own id.
  Result<> remove(const engine::Resource& resource) const;
  Result<kube::Client> deleting_client(ClusterApi& api) const;

  // What the ARM driver would have done with this step.
  Result<> carry_out() const;

  // Runs these steps side by side with the ARM driver, as a part of this one. What they delete belongs to `whole`.
  Result<> run_within(engine::Plan part, const ResourceId& whole = {}) const;

  // Calls `attempt` until it returns an empty text. Any other text says what is awaited: it is shown as progress, and
  // becomes the error when `timeout` has run out. A transient error from Kubernetes counts as waiting.
  Result<> wait_until(core::Duration timeout, const std::function<Result<std::string>()>& attempt) const;

  // Repeats `attempt` for up to two minutes, as long as its errors are transient. Returns its Result.
  template <typename Attempt>
  std::invoke_result_t<Attempt> retry(const Attempt& attempt) const {
    std::invoke_result_t<Attempt> last;
    TRY(wait_until(std::chrono::minutes(2), [&]() -> Result<std::string> {
      last = attempt();
      if (!last) return std::unexpected(last.error());
      return "";
    }));
    return last;
  }
};

// The code of a step's error when nothing went wrong, but something is left undone. Its message says why.
inline constexpr auto left_undone = "LeftUndone";

// The code of a step's error that the same command would meet again. Its help says what to do instead.
inline constexpr auto rerun_cannot_help = "RerunCannotHelp";

}  // namespace azkctl
