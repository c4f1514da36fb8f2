// What `plan`, `apply` and `destroy` share: showing a job, asking, running it and telling how it went.
#pragma once

#include <span>
#include <string_view>

#include "cli/prepare.h"

namespace azkctl::cli {

// A whole command: opens the clusters, has `operation` plan the job, and carries it out.
using Operation = std::function<Result<Job>(const Session&, std::span<const Target>)>;
Result<Exit> run_operation(Context& context, std::string_view command, bool yes, const Operation& operation);

inline report::Detail detail_of(const Context& context) {
  return context.verbose ? report::Detail::Fields : report::Detail::Keys;
}

// The plan as text. If it has changes, the subscription's name comes first and the cost last.
Result<std::string> plan_for_people(const Context& context, const Prepared& prepared, const report::Style& style);

// Shows the plan, asks, and runs it. An error means that nothing was changed, except a guard that the file lifts.
Result<std::vector<engine::Outcome>> carry_out(Context& context, const Prepared& prepared, bool yes);

// Tells what failed or is left, and how to go on. `command` is the one to run again.
Exit conclude(Context& context, const Prepared& prepared, std::span<const engine::Outcome> outcomes,
              std::string_view command);

}  // namespace azkctl::cli
