#include "local/sandbox/agent.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/process/run.h"
#include "local/sandbox/provisioning.h"

namespace azkctl::local::sandbox {

azure::GuestOutcome run_job(const Sandbox& sandbox, const azure::GuestJob& job, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  core::SystemClock clock;
  for (const core::Time deadline = clock.now() + job.timeout; !sandbox.is_running();) {
    if (clock.now() > deadline || !clock.sleep_for(100ms, stop)) {
      return {.exit_code = -1, .errors = "The machine is not running.", .timed_out = true};
    }
  }
  const Json request{{"script", job.script}, {"environment", job.environment}, {"seconds", job.timeout / 1.0s}};
  const Result<process::Output> output =
      process::run(sandbox.folder().enter({"python3", "-IS", fmt::format("{}agent.py", guest_folder)}),
                   core::dump(request), job.timeout + 1min, clock, stop);
  const Json reply = core::parse_json(output ? output->text : "").value_or(nullptr);
  if (!reply.is_object()) {
    const std::string cause = output ? output->errors : output.error().message;
    return {.exit_code = -1, .errors = cause.empty() ? "The machine stopped while the script ran." : cause};
  }
  return {.exit_code = static_cast<int>(core::integer_at(reply, "/exitCode")),
          .output = core::text_at(reply, "/output"),
          .errors = core::text_at(reply, "/errors"),
          .timed_out = core::flag_at(reply, "/timedOut")};
}

}  // namespace azkctl::local::sandbox
