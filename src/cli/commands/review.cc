#include "report/review.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/azure.h"
#include "cli/catalog_cache.h"
#include "cli/fit_input.h"
#include "cli/subject.h"
#include "cli/terraform_variables.h"
#include "ops/upgrade_trial.h"
#include "report/diagnostics.h"

namespace azkctl::cli {
namespace {

struct ReviewFlags {
  std::string plan;
  std::string cluster;
  std::vector<std::string> variable_files;
  ManifestSources workloads;
};

Result<> check_review_flags(const ReviewFlags& flags) {
  const ManifestSources& workloads = flags.workloads;
  if (flags.plan == "-" && std::ranges::contains(workloads.paths, "-"))
    return fail("standard input cannot be both the plan and the workloads", "save one of them in a file", wrong_usage);
  if (workloads.is_live && !workloads.paths.empty())
    return fail("--live reads the running pods, so it takes no workloads", "leave out --live or the workloads",
                wrong_usage);
  if (!flags.cluster.empty() && !workloads.is_live && workloads.paths.empty())
    return fail("--cluster says which cluster runs the workloads", "name workloads too, or pass --live", wrong_usage);
  return {};
}

// The clusters whose nodes the plan changes. Workloads from files can belong to only one of them.
Result<std::vector<const review::ClusterChange*>> clusters_to_rehearse(const review::Review& review,
                                                                       const ReviewFlags& flags) {
  const auto is_named = [&](const review::ClusterChange& each) {
    return flags.cluster.empty() || flags.cluster == each.address ||
           core::equals_ignoring_case(flags.cluster, each.name);
  };
  std::vector<const review::ClusterChange*> chosen;
  std::vector<std::string> addresses;
  for (const review::ClusterChange& each : review.clusters | std::views::filter(is_named)) {
    if (!each.before) continue;
    chosen.push_back(&each);
    addresses.push_back(each.address);
  }
  if (chosen.size() <= 1 || flags.workloads.is_live) return chosen;
  return fail(fmt::format("the plan changes the nodes of {} clusters, and the workloads run in one", chosen.size()),
              "pick it with --cluster: " + core::join(addresses, ", "), wrong_usage);
}

// A misspelt name must not pass for "no outage".
Result<> check_cluster_is_in_plan(const review::Plan& plan, const std::string& word) {
  const auto has_name = [&](const config::Cluster& each) { return core::equals_ignoring_case(each.name, word); };
  for (const convert::InPlace* side : {&plan.before, &plan.after}) {
    if (word.empty() || std::ranges::contains(side->addresses, word) ||
        std::ranges::any_of(side->file.clusters, has_name))
      return {};
  }
  return fail(fmt::format("{} has no cluster '{}'", plan.shown.file, word), "give its name or its address",
              wrong_usage);
}

Result<> rehearse_on_live_pods(const Context& context, const review::ClusterChange& change,
                               const catalog::Catalog& catalog, review::Review& review) {
  if (change.id.empty()) return fail(fmt::format("--live needs the id of {}, which the plan lacks", change.address));
  const config::Cluster named = TRY(named_aks(change.id.text(), ""));
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const std::optional<core::Version> version = change.upgrade.transform([](const auto& each) { return each.to; });
  ops::LivePods live =
      TRY(ops::read_live_pods(azure->session(), TRY(azure->targets({&named, 1})).front(), catalog, version));
  review.workloads->removed_apis.append_range(live.removed_apis);
  review.unchecked.append_range(live.warnings);
  review::rehearse_change(review, change, std::move(live.scene), catalog);
  return {};
}

// On the pods as `fit` places them in the cluster before the change.
Result<> rehearse_on_files(const Context& context, const review::ClusterChange& change, const ManifestSources& sources,
                           const catalog::Catalog& catalog, review::Review& review) {
  const Manifests manifests = TRY(read_manifests(context, *change.before, sources));
  if (change.upgrade)
    review.workloads->removed_apis = ops::removed_apis_in_documents(manifests.documents, change.upgrade->to);
  if (!core::has_errors(manifests.diagnostics) && !change.shows_its_nodes(catalog)) {
    review.unchecked.emplace_back(
        "the workloads, as the plan does not show what all the cluster's nodes are; try --live");
    review.workloads->is_complete = false;
    return {};
  }
  const auto fit = core::has_errors(manifests.diagnostics)
                       ? std::unexpected(manifests.diagnostics)
                       : placement::fit({*change.before, catalog, manifests.documents, sources.namespace_name});
  if (!fit) {
    context.console.say(with_excerpts(fit.error(), manifests, {}, context.console.style()));
    return fail("the workloads have errors");
  }
  if (fit->pending() > 0)
    review.unchecked.push_back(fmt::format("{} that have no node even before the change; see `azkctl fit --terraform`",
                                           core::counted(fit->pending(), "pod")));
  for (const auto* names : {&fit->uncounted, &manifests.uncounted}) {
    for (const std::string& name : *names) review.unchecked.push_back("the pods of " + name);
  }
  review::rehearse_change(review, change, rehearsal::scene_of(*fit), catalog);
  return {};
}

Result<> add_workloads(const Context& context, const ReviewFlags& flags, const catalog::Catalog& catalog,
                       review::Review& review) {
  if (!flags.workloads.is_live && flags.workloads.paths.empty()) return {};
  const std::vector<const review::ClusterChange*> clusters = TRY(clusters_to_rehearse(review, flags));
  // Read the workloads anyway, so that a wrong path is found now and not on the first run that needs it.
  if (clusters.empty() && !flags.workloads.is_live) TRY(read_manifests(context, {}, flags.workloads));
  // A cluster that is lost takes all its workloads along, which "no outage" would hide.
  if (clusters.empty() && std::ranges::any_of(review.clusters, &review::ClusterChange::is_lost)) return {};
  review.workloads.emplace();
  for (const review::ClusterChange* each : clusters) {
    TRY(flags.workloads.is_live ? rehearse_on_live_pods(context, *each, catalog, review)
                                : rehearse_on_files(context, *each, flags.workloads, catalog, review));
  }
  return {};
}

void show_review(Context& context, const review::Review& review, const config::File& file) {
  Console& console = context.console;
  if (context.wants_json()) return console.result_json(report::review_json(review));
  std::vector<core::Diagnostic> findings = review.diagnostics;
  convert::merge_alike(findings);
  if (context.output == "markdown")
    return console.result(report::review_markdown(review, report::diagnostics_text(findings, file, {})));
  const report::Style& style = console.result_style();
  console.result(report::review_text(review, report::diagnostics_text(findings, file, style), style));
}

Result<Exit> run_review(Context& context, const ReviewFlags& flags) {
  TRY(check_review_flags(flags));
  const convert::Variables variables = TRY(terraform_variables(flags.variable_files, {}));
  const auto shown = std::make_shared<const convert::Shown>(TRY(convert::read_shown_with_files(flags.plan, variables)));
  if (!shown->is_plan)
    return fail(shown->file + " shows a state, not a plan",
                "run `terraform plan -out=tfplan`, and then `terraform show -json tfplan > plan.json`");
  const convert::InPlace before = convert::terraform_in_place({shown, &shown->before});
  const convert::InPlace after = convert::terraform_in_place({shown, &shown->after});
  learn_secrets(context, after, &shown->after);
  learn_secrets(context, before, nullptr);

  const review::Plan plan{*shown, before, after};
  TRY(check_cluster_is_in_plan(plan, flags.cluster));
  const catalog::Catalog catalog = open_catalog(context);
  review::Review review = review::review_plan(plan, catalog, today());
  TRY(add_workloads(context, flags, catalog, review));
  show_review(context, review, after.file);
  return review.fails() ? Exit::Failed : Exit::Done;
}

}  // namespace

Command review_command() {
  const auto flags = std::make_shared<ReviewFlags>();
  return {
      .name = "review",
      .summary = "Say what a Terraform plan would really do to AKS: refusals, lost nodes, outages and cost",
      .examples = R"(terraform plan -out=tfplan && terraform show -json tfplan > plan.json
azkctl review plan.json
azkctl review plan.json workloads/       # also what the plan would do to these workloads
azkctl review plan.json --live           # or to the running pods
azkctl review plan.json -o markdown      # for a pull request)",
      .connects = true,
      .formats = {"text", "json", "markdown"},
      .options =
          {{.names = "plan",
            .help = "The output of `terraform show -json` for a saved plan; - is standard input",
            .target = &flags->plan,
            .value_name = "PLAN",
            .required = true},
           {"workloads", "Manifests, folders of them, kustomizations or charts", &flags->workloads.paths, "PATH"},
           {"--live", "Read the workloads from the cluster", &flags->workloads.is_live},
           {.names = "--var-file",
            .help =
                "A .tfvars file that the plan was made with, so that findings can name its lines and obey its waivers",
            .target = &flags->variable_files,
            .value_name = "FILE",
            .takes_one = true},
           {"--cluster", "The cluster that runs the workloads, by its name or address", &flags->cluster, "NAME"},
           {"-n,--namespace", "The namespace of the objects that name none [default]", &flags->workloads.namespace_name,
            "NAME"}},
      .run = [flags](Context& context) { return run_review(context, *flags); }};
}

}  // namespace azkctl::cli
