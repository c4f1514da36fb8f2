// The flags that the commands which change a cluster share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "job/job.h"

namespace azkctl::cli {

// Parses the value of a flag, as 90s or 2h.
Result<core::Duration> length_of_time(std::string_view flag, std::string_view text);

Option yes_option(bool& yes);

// For `destroy` and `stop`.
std::vector<Option> removal_options(RemovalOptions& options, bool& yes);
Option allow_outage_option(bool& allowed);

// For `plan`, `apply` and `roll`.
struct JobFlags {
  ApplyOptions options;
  std::string drain = "evict";
  std::string drain_timeout = "10m";
  std::string soak;
};
std::vector<Option> job_options(JobFlags& flags);

// `flags.options`, completed with the flags that are text.
Result<ApplyOptions> apply_options_of(const JobFlags& flags);

}  // namespace azkctl::cli
