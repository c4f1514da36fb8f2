// What `plan`, `apply` and `destroy` share: showing a job, asking, running it and telling how it went.
#pragma once

#include <span>
#include <string_view>

#include "cli/azure.h"
#include "cli/load.h"
#include "incluster/local_files.h"
#include "ops/cost_change.h"

namespace azkctl::cli {

Option yes_option(bool& yes);

// The value of a flag, as 90s or 2h.
Result<core::Duration> length_of_time(std::string_view flag, std::string_view text);

// Where the file names none.
Result<> add_mirrors_of_environment(config::Mirrors& mirrors);

// Of `destroy` and `stop`.
std::vector<Option> removal_options(RemovalOptions& options, bool& yes);

// Of `plan`, `apply` and `roll`.
struct JobFlags {
  ApplyOptions options;
  std::string drain = "evict";
  std::string drain_timeout = "10m";
  std::string soak;
};
std::vector<Option> job_options(JobFlags& flags);

// The file, the cloud, and the job that would bring the one to the other.
struct Prepared {
  std::unique_ptr<Azure> azure;
  std::vector<Target> targets;
  Job job;
  Checked checked;  // `destroy` has none of these.
  std::vector<incluster::LocalFiles> files;
  std::optional<ops::CostChange> cost;
  bool follows_saved_plan = false;
};

// The file's clusters in their cloud, with no job yet. It sends nothing but to find the subscription.
Result<Prepared> open_clusters(Context& context);
Result<Prepared> open_one_cluster(Context& context);

// All of a command that plans from the file alone, and then runs that job.
using Operation = std::function<Result<Job>(const Session&, std::span<const Target>)>;
Result<Exit> run_operation(Context& context, std::string_view command, bool yes, const Operation& operation);

// Whatever is wrong on this machine is found before anything is sent. The first makes no job yet.
Result<Prepared> read_for_apply(Context& context, const ApplyOptions& options);
Result<Prepared> prepare_apply(Context& context, const JobFlags& flags);

// Asks Azure whether the job can be done, and tells what the live rules find. It fails on an error among that.
Result<> check_live(Context& context, const Prepared& prepared);

inline report::Detail detail_of(const Context& context) {
  return context.verbose ? report::Detail::Fields : report::Detail::Keys;
}

// Under the subscription's name, if there is anything to do.
Result<std::string> plan_for_people(const Context& context, const Prepared& prepared, const report::Style& style);

// Shows the plan, asks, and runs it. After an error nothing was changed, but for a guard that the file lifts.
Result<std::vector<engine::Outcome>> carry_out(Context& context, const Prepared& prepared, bool yes);

// Tells what failed or is left, and how to go on. `command` is the one to run again.
Exit conclude(Context& context, const Prepared& prepared, std::span<const engine::Outcome> outcomes,
              std::string_view command);

}  // namespace azkctl::cli
