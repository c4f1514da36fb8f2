#include <nlohmann/json.hpp>

#include "cli/azure.h"
#include "cli/manifest_checks.h"
#include "cli/subject.h"
#include "ops/preflight.h"
#include "ops/removed_apis.h"
#include "planes/plane.h"
#include "report/cost.h"
#include "report/diagnostics.h"
#include "report/rules.h"
#include "rules/aks_features.h"

namespace azkctl::cli {
namespace {

struct CheckFlags {
  bool live = false;
  SubjectFlags subject;
};

// Only for the clusters whose file omits the version.
Result<RunningVersions> running_versions(const Session& session, std::span<const Target> targets) {
  RunningVersions versions;
  for (const Target& target : targets) {
    if (target.cluster.kubernetes_version) continue;
    const engine::State state = TRY(planes::plane_of(target.cluster).read(session, target));
    if (const auto version = ops::running_version(target.site(), state)) versions[target.cluster.name] = *version;
  }
  return versions;
}

// `of_manifests` are the offline findings, which are judged again by the live versions.
Result<std::vector<core::Diagnostic>> ask_azure(const Context& context, const Checked& checked,
                                                std::vector<core::Diagnostic>& of_manifests) {
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const std::vector<config::Cluster> clusters = TRY(chosen_clusters(context, checked.file));
  const std::vector<Target> targets = TRY(azure->targets(clusters));
  if (core::has_errors(of_manifests))
    of_manifests = read_and_check_manifests(clusters, TRY(running_versions(azure->session(), targets)));
  return ops::preflight(azure->session(), checked.file.clusters, targets, checked.catalog);
}

std::vector<core::Diagnostic> check_chosen_manifests(const Context& context, const config::File& file) {
  if (!chooses(context)) return read_and_check_manifests(file.clusters, {});
  return read_and_check_manifests(chosen_clusters(context, file).value_or(std::vector<config::Cluster>()), {});
}

std::vector<report::ClusterCost> costs_of(const Context& context, const Checked& checked) {
  std::vector<report::ClusterCost> costs;
  if (std::ranges::contains(checked.diagnostics, "file-limit", &core::Diagnostic::rule)) return costs;
  for (const config::Cluster& cluster : checked.file.clusters | std::views::filter(*chooser_of(context))) {
    costs.push_back({cluster.name, cluster.location, checked.catalog.date(cluster.location),
                     rules::cost_of(cluster, checked.catalog)});
  }
  return costs;
}

Json unknown_json(const Subject& subject) {
  Json list = Json::array();
  for (const convert::UnknownValue& each : subject.unknown)
    list.push_back({{"path", each.address}, {"source", each.source}});
  return list;
}

// If no pool has a price, the total would be mistaken for the cost of the cluster.
bool prices_a_pool(const report::ClusterCost& each) {
  return std::ranges::any_of(each.cost.pools, [](const rules::PoolCost& pool) { return pool.node.has_value(); });
}

void print_check(Context& context, const Subject& checked, bool has_file) {
  Console& console = context.console;
  const std::vector<core::Diagnostic>& diagnostics = checked.diagnostics;
  if (context.output == "sarif") {
    console.result_json(report::sarif(diagnostics, AZKCTL_VERSION));
  } else if (context.wants_json()) {
    Json result{{"diagnostics", report::diagnostics_json(diagnostics)},
                {"cost", report::cost_json(costs_of(context, checked))}};
    if (!has_file) result["unknown"] = unknown_json(checked);
    console.result_json(result);
  } else {
    const report::Style& style = console.result_style();
    if (!diagnostics.empty()) console.result(report::diagnostics_text(diagnostics, checked.file, style) + "\n");
    const auto costs = core::has_errors(diagnostics) ? std::vector<report::ClusterCost>() : costs_of(context, checked);
    if (has_file ? !core::has_errors(diagnostics) : std::ranges::any_of(costs, prices_a_pool))
      console.result(report::cost_text(costs, style) + "\n");
    console.result(report::tally_text(report::once_each(diagnostics), style));
  }
}

Result<Exit> run_check(Context& context, const CheckFlags& flags) {
  const bool live = flags.live;
  Subject checked = TRY(check_subject(context, flags.subject));
  std::vector<core::Diagnostic> of_manifests;
  if (flags.subject.names_file()) of_manifests = check_chosen_manifests(context, checked.file);
  if (live && core::has_errors(checked.diagnostics)) {
    context.console.say("The live checks were skipped. Fix these errors first.\n");
  } else if (live) {
    TRY(require_identities(checked));
    checked.diagnostics.append_range(TRY(ask_azure(context, checked, of_manifests)));
  }
  checked.diagnostics.append_range(of_manifests);
  if (!core::has_errors(checked.diagnostics))
    checked.diagnostics.append_range(rules::advice(checked.file, TRY(chooser_of(context))));
  if (checked.unknown_note) checked.diagnostics.push_back(*checked.unknown_note);
  if (!flags.subject.names_file()) convert::merge_alike(checked.diagnostics);
  config::sort_and_limit(checked.diagnostics);
  print_check(context, checked, flags.subject.names_file());
  return core::has_errors(checked.diagnostics) ? Exit::Failed : Exit::Done;
}

}  // namespace

Command check_command() {
  const auto flags = std::make_shared<CheckFlags>();
  std::vector<Option> options{{"--live", "Also ask Azure about this subscription. Only reads", &flags->live}};
  options.append_range(flags->subject.options());
  return {.name = "check",
          .summary = "Find every problem in the file at once, and show the cost. Offline unless --live",
          .examples = R"(azkctl check
azkctl check --live                      # also quota, zones, existing networks and rights
azkctl check -o sarif > azkctl.sarif     # for code scanning
azkctl check --terraform infra/ --var-file prod.tfvars
azkctl check --aks my-group/my-cluster   # a live cluster, with its retirement dates)",
          .reads_file = true,
          .connects = true,
          .formats = {"text", "json", "sarif"},
          .options = std::move(options),
          .run = [flags](Context& context) { return run_check(context, *flags); }};
}

}  // namespace azkctl::cli
