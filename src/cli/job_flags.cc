#include "cli/job_flags.h"

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::cli {
namespace {

Option delete_data_option(bool& deletes) {
  return {"--delete-data", "Also delete the data, and other people's resources, that the plan names", &deletes};
}

}  // namespace

Result<core::Duration> length_of_time(std::string_view flag, std::string_view text) {
  using namespace std::chrono_literals;
  const core::Duration unit = text.ends_with('s')   ? 1s
                              : text.ends_with('m') ? 60s
                              : text.ends_with('h') ? 3600s
                              : text.ends_with('d') ? 86'400s
                                                    : 0s;
  const std::int64_t amount = core::parse_integer(text.substr(0, text.size() - 1)).value_or(0);
  if (unit == 0s || amount < 1 || amount > 100'000)
    return fail(fmt::format("{}: '{}' is not a length of time", flag, text),
                "write one number with s, m, h or d, as 90m", wrong_usage);
  return amount * unit;
}

Option yes_option(bool& yes) { return {"-y,--yes", "Do not ask for confirmation", &yes}; }

Option allow_outage_option(bool& allowed) {
  return {"--allow-outage", "Go ahead with the outages that the plan names", &allowed};
}

std::vector<Option> removal_options(RemovalOptions& options, bool& yes) {
  return {delete_data_option(options.delete_data),
          {"--infra-only",
           "Go on without the Kubernetes API: take no lease, and do not insist on checking for local volumes",
           &options.infra_only},
          yes_option(yes)};
}

std::vector<Option> job_options(JobFlags& flags) {
  return {{"--prune", "Also remove the pools, subnets, manifests and add-ons that the file no longer lists",
           &flags.options.prune},
          delete_data_option(flags.options.delete_data),
          allow_outage_option(flags.options.allow_outage),
          {"--adopt", "Take over an AKS cluster that azkctl did not create, by adding tags and nothing else",
           &flags.options.adopt},
          {"--infra-only", "Change only Azure resources, and nothing in Kubernetes", &flags.options.infra_only},
          {"--drain",
           "How to drain nodes. force also deletes pods that a PodDisruptionBudget or an annotation protects, or that "
           "have no controller; skip drains nothing [evict]",
           &flags.drain,
           {},
           {"evict", "force", "skip"}},
          {"--drain-timeout", "How long to wait for a node's pods to leave, as 90s or 2h [10m]", &flags.drain_timeout,
           "TIME"},
          {"--soak", "How long the earlier waves must stay healthy before the next one starts, as 30m", &flags.soak,
           "TIME"}};
}

Result<ApplyOptions> apply_options_of(const JobFlags& flags) {
  using enum Drain;
  const Drain drain = flags.drain == "force" ? Force : flags.drain == "skip" ? Skip : Evict;
  ApplyOptions options = flags.options;
  options.draining = {drain, TRY(length_of_time("--drain-timeout", flags.drain_timeout))};
  if (!flags.soak.empty()) options.soak = TRY(length_of_time("--soak", flags.soak));
  return options;
}

}  // namespace azkctl::cli
