// From the command line to the file's clusters in their cloud, and to the job of `plan` and `apply`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/azure.h"
#include "cli/job_flags.h"
#include "cli/load.h"
#include "incluster/local_files.h"
#include "ops/cost_change.h"

namespace azkctl::cli {

struct Prepared {
  std::unique_ptr<Azure> azure;
  std::vector<Target> targets;
  Job job;

  // `open_clusters` leaves the rest empty.
  Checked checked;
  std::vector<incluster::LocalFiles> files;  // One for each target.
  std::optional<ops::CostChange> cost;
  bool follows_saved_plan = false;

  std::vector<std::string> cluster_names() const;
};

// The chosen clusters, with no job yet. The only request that this may send is to find the subscription.
Result<Prepared> open_clusters(Context& context);
Result<Prepared> open_one_cluster(Context& context);

// The same, but first it runs the offline checks and reads the local files, so that their errors need no request.
Result<Prepared> read_for_apply(Context& context, const ApplyOptions& options);

// `read_for_apply`, and then the sealed job and its cost.
Result<Prepared> prepare_apply(Context& context, const JobFlags& flags);

// Runs the live rules for the job and prints their findings. Fails if one of those is an error.
Result<> check_live(Context& context, const Prepared& prepared);

}  // namespace azkctl::cli
