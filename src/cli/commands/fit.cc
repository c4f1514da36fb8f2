#include "report/fit.h"

#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "cli/azure.h"
#include "cli/fit_input.h"
#include "cli/subject.h"
#include "ops/upgrade_trial.h"
#include "report/diagnostics.h"
#include "report/rehearsal.h"
#include "rules/cost.h"
#include "rules/critic.h"
#include "rules/lifecycle/manifests.h"

namespace azkctl::cli {
namespace {

constexpr auto next_minor = "next";

struct FitFlags {
  SubjectFlags subject;
  ManifestSources sources;
  std::string losses;
  std::string headroom;
  std::string page;
  std::string upgrade;
  bool peak = false;
  bool suggest = false;
  bool nodes = false;
  bool trace = false;
};

void drop_waived(std::vector<core::Diagnostic>& diagnostics, const config::Cluster& cluster) {
  std::erase_if(diagnostics, [&](const core::Diagnostic& each) {
    return each.severity != core::Severity::Error && std::ranges::any_of(cluster.waive, [&](const std::string& rule) {
             return core::equals_ignoring_case(rule, each.rule);
           });
  });
}

Result<config::Cluster> one_cluster(Context& context, const config::File& file) {
  if (core::has_errors(file.diagnostics)) TRY(print_diagnostics(context, file, file.diagnostics));
  std::vector<config::Cluster> clusters = TRY(chosen_clusters(context, file));
  if (clusters.size() == 1) return std::move(clusters.front());
  if (clusters.empty()) return fail(fmt::format("no cluster of {} is known", file.name), "`azkctl check` says why");
  std::vector<std::string> names;
  names.reserve(clusters.size());
  for (const config::Cluster& each : clusters)
    names.push_back(each.source.translation ? each.source.translation->address_of("spec") : each.name);
  return fail(fmt::format("{} has {} clusters", file.name, names.size()),
              "pick one with --cluster: " + core::join(names, ", "), wrong_usage);
}

// Nodes cannot be counted without these. Any other unknown value is only noted.
Result<> require_known_pools(const Subject& subject, const config::Cluster& cluster) {
  config::PathSet needed;
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    const std::string pool = config::item_path("spec.nodePools", i);
    for (const char* key : {".vmSize", ".autoscale", ".os", ".labels", ".taints", ".zones", ".maxPods"})
      needed.insert(pool + key);
    if (!cluster.node_pools[i].autoscale) needed.insert(pool + ".count");
  }
  for (const convert::UnknownValue& each : subject.unknown) {
    if (!each.path.empty() && needed.touches(each.path))
      return fail(fmt::format("where pods land depends on {}, which comes from {}", each.address, each.source),
                  each.remedy());
  }
  return {};
}

Result<std::vector<placement::Loss>> parse_losses(std::string_view list, const config::Cluster& cluster) {
  std::vector<placement::Loss> losses;
  if (list.empty()) return losses;
  for (const std::string_view word : core::split(list, ',')) {
    const Result<placement::Loss> loss = placement::parse_loss(core::trim(word), cluster);
    if (!loss) return fail(loss.error().message, loss.error().help, wrong_usage);
    losses.push_back(*loss);
  }
  return losses;
}

Result<int> parse_headroom(const FitFlags& flags) {
  constexpr int most = 90;
  if (flags.headroom.empty()) return 0;
  if (!flags.suggest) return fail("--headroom needs --suggest", "add --suggest", wrong_usage);
  const std::string_view text = flags.headroom;
  const std::int64_t percent =
      core::parse_integer(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(-1);
  if (percent >= 0 && percent <= most) return static_cast<int>(percent);
  return fail(fmt::format("--headroom takes a whole percentage from 0 to {}, not '{}'", most, text),
              "write it as 20 or 20%", wrong_usage);
}

// Most of what `check` refuses does not change where pods land, so it does not stop the answer.
std::vector<core::Diagnostic> cluster_errors(const Checked& checked) {
  const auto first = std::ranges::find(checked.diagnostics, core::Severity::Error, &core::Diagnostic::severity);
  if (first == checked.diagnostics.end()) return {};
  return {{core::Severity::Warning, "cluster-errors", first->file, first->position, first->path,
           "this cluster cannot be built as it is", first->message, "`azkctl check` lists every error"}};
}

// A diagnostic may quote what a chart has made of a secret value.
Result<> write_page(const std::filesystem::path& path, placement::Fit fit, const secrets::Redactor& redactor) {
  for (core::Diagnostic& each : fit.diagnostics) each.message = redactor(each.message);
  for (placement::WorkloadFit& each : fit.workloads) {
    for (std::string& reason : each.reasons) reason = redactor(reason);
  }
  std::ofstream file(path, std::ios::binary);
  if (!(file << report::fit_page(fit) << std::flush)) return core::fail_with_errno("write", path);
  return {};
}

// --upgrade needs no value, so the word after it may be a PATH.
Result<std::optional<core::Version>> parse_upgrade(FitFlags& flags) {
  if (flags.upgrade.empty() || flags.upgrade == next_minor) return std::nullopt;
  const Result<core::Version> version = core::parse_version(flags.upgrade);
  if (version) return *version;
  std::error_code ignored;
  if (flags.upgrade != "-" && !std::filesystem::exists(flags.upgrade, ignored))
    return fail(fmt::format("--upgrade: '{}' is neither a version nor a file", flags.upgrade),
                "write a version as 1.35", wrong_usage);
  flags.sources.paths.push_back(std::exchange(flags.upgrade, next_minor));
  return std::nullopt;
}

Result<> check_flags(const Context& context, const FitFlags& flags) {
  const bool pipes_cluster =
      std::ranges::contains(context.files, "-") || flags.subject.terraform == "-" || flags.subject.aks == "-";
  if (pipes_cluster && std::ranges::contains(flags.sources.paths, "-"))
    return fail("standard input cannot be both the cluster and its workloads",
                "-f names the cluster's file, and workloads follow without a flag", wrong_usage);
  if (flags.sources.is_live && flags.sources.offline)
    return fail("--live reads the cluster, which --offline rules out", "leave out one of them", wrong_usage);
  if (flags.upgrade.empty()) return {};
  if (!flags.losses.empty())
    return fail("--upgrade and --lose cannot be combined", "leave out --lose or --upgrade", wrong_usage);
  const bool asks_for_placing =
      !flags.sources.paths.empty() || !flags.page.empty() || flags.peak || flags.suggest || flags.nodes || flags.trace;
  if (!flags.sources.is_live || !asks_for_placing) return {};
  return fail(
      "--live --upgrade uses the pods where they run now, so it takes no PATH, --html, --peak, --suggest, --nodes or "
      "--trace",
      "for those, run `azkctl fit --live` without --upgrade", wrong_usage);
}

// Calls `read` with a session that stays open until it returns.
template <typename Read>
auto from_cluster(const Context& context, const config::Cluster& cluster, Read read)
    -> decltype(read(std::declval<Session>(), Target())) {
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  return read(azure->session(), TRY(azure->targets(std::span(&cluster, 1))).front());
}

Result<Exit> run_live_upgrade(Context& context, const config::Cluster& cluster, const catalog::Catalog& catalog,
                              const std::optional<core::Version>& wanted) {
  const ops::UpgradeTrial trial =
      TRY(from_cluster(context, cluster, std::bind_back(ops::try_live_upgrade, std::cref(catalog), wanted)));
  if (context.wants_json()) {
    context.console.result_json(report::upgrade_json(trial));
  } else {
    context.console.result(report::upgrade_text(trial, context.console.result_style()));
  }
  return trial.has_outage() ? Exit::Failed : Exit::Done;
}

// A file without a version may describe a cluster of any age.
Result<ops::UpgradeTrial> try_upgrade(const placement::Question& question, const placement::Fit& fit,
                                      const std::optional<core::Version>& wanted) {
  const core::Version from = question.cluster.kubernetes_version.value_or(
      wanted ? core::Version{wanted->major, wanted->minor - 1} : rules::new_cluster_version(question.cluster, today()));
  const Result<core::Version> to = ops::version_to_try(from, wanted);
  if (!to) return fail(to.error().message, {}, wrong_usage);
  return ops::try_upgrade(question, fit, from, *to);
}

void show(Context& context, const FitFlags& flags, const placement::Fit& fit, const std::string& diagnostics,
          const std::optional<ops::UpgradeTrial>& trial) {
  Console& console = context.console;
  if (context.wants_json()) {
    Json result = report::fit_json(fit, flags.nodes);
    if (trial) result.update(report::upgrade_json(*trial));
    console.result_json(result);
    return;
  }
  const report::Style& style = console.result_style();
  console.result(report::fit_text(fit, flags.nodes, style) + "\n");
  if (!diagnostics.empty()) console.result(diagnostics + "\n");
  console.result(report::fit_summary(fit, style));
  if (trial) console.result("\n" + report::upgrade_text(*trial, style));
}

Result<Exit> answer(Context& context, const FitFlags& flags, const Subject& checked,
                    const placement::Question& question, const Manifests& manifests,
                    const std::optional<core::Version>& wanted) {
  auto fit = core::has_errors(manifests.diagnostics) ? std::unexpected(std::vector<core::Diagnostic>())
                                                     : placement::fit(question);
  std::vector<core::Diagnostic>& diagnostics = fit ? fit->diagnostics : fit.error();
  diagnostics.append_range(manifests.diagnostics);
  if (fit) diagnostics.append_range(cluster_errors(checked));
  drop_waived(diagnostics, question.cluster);
  diagnostics = report::by_place(std::move(diagnostics));
  if (checked.unknown_note) diagnostics.push_back(*checked.unknown_note);

  Console& console = context.console;
  if (!fit) {
    console.say(with_excerpts(diagnostics, manifests, checked.file, console.style()));
    if (context.wants_json())
      console.result_json({{"workloads", Json::array()},
                           {"pools", Json::array()},
                           {"diagnostics", report::diagnostics_json(diagnostics)}});
    return Exit::Failed;
  }
  fit->uncounted.append_range(manifests.uncounted);
  for (placement::WorkloadFit& each : fit->workloads) {
    for (std::string& reason : each.reasons) reason = question.cluster.source.translated(std::move(reason));
  }
  std::optional<ops::UpgradeTrial> trial;
  if (!flags.upgrade.empty()) trial = TRY(try_upgrade(question, *fit, wanted));
  if (!flags.page.empty()) TRY(write_page(flags.page, *fit, console.redactor()));
  show(context, flags, *fit, with_excerpts(diagnostics, manifests, checked.file, console.result_style()), trial);
  return fit->pending() > 0 || (trial && trial->has_outage()) ? Exit::Failed : Exit::Done;
}

Result<Exit> run_fit(Context& context, FitFlags& flags) {
  const std::optional<core::Version> wanted = TRY(parse_upgrade(flags));
  TRY(check_flags(context, flags));
  Subject checked = TRY(check_subject(context, flags.subject));
  waive_secret_variables(checked.diagnostics);
  config::Cluster cluster = TRY(one_cluster(context, checked.file));
  TRY(require_known_pools(checked, cluster));
  if (flags.sources.is_live) TRY(require_identities(checked));
  const std::vector<placement::Loss> losses = TRY(parse_losses(flags.losses, cluster));
  const int headroom = TRY(parse_headroom(flags));
  if (flags.sources.is_live && !flags.upgrade.empty())
    return run_live_upgrade(context, cluster, checked.catalog, wanted);

  Manifests manifests = TRY(read_manifests(context, cluster, flags.sources));
  if (flags.sources.is_live) {
    ops::LiveWorkloads live = TRY(from_cluster(context, cluster, ops::read_live_workloads));
    cluster = std::move(live.cluster);
    manifests.documents.insert_range(manifests.documents.begin(), std::views::as_rvalue(live.documents));
  }
  if (manifests.empty())
    return fail("there is nothing to place: no PATH is given, and the file has no manifests or add-ons",
                "name manifests, or folders of them: `azkctl fit workloads/`", wrong_usage);
  return answer(context, flags, checked,
                {cluster, checked.catalog, manifests.documents, flags.sources.namespace_name,
                 rules::other_sizes(cluster, checked.catalog), losses, flags.peak, flags.suggest, flags.trace,
                 rules::cost_of(cluster, checked.catalog).beside_nodes(), headroom,
                 rules::critic_for(checked.file, checked.catalog, today())},
                manifests, wanted);
}

}  // namespace

Command fit_command() {
  const auto flags = std::make_shared<FitFlags>();
  Command command{
      .name = "fit",
      .summary = "Show where workloads will land, what stays Pending and why, and what the autoscaler adds",
      .examples = R"(azkctl fit                               # the file's own manifests and add-ons
azkctl fit workloads/ overlays/prod ./chart
helm template shop ./chart | azkctl fit -
azkctl fit workloads/ --lose zone=1      # what survives the loss of a zone
azkctl fit workloads/ --suggest          # the cheapest pools that hold it all
azkctl fit workloads/ --suggest --headroom 20 --lose zone=1
azkctl fit workloads/ --upgrade 1.35     # what this upgrade would do to the pods
azkctl fit --live --upgrade              # the next minor upgrade, on the running pods
azkctl fit --terraform infra/ workloads/
azkctl fit --aks my-group/my-cluster --live --upgrade
azkctl fit workloads/ --html fit.html)",
      .reads_file = true,
      .connects = true,
      .options =
          {{"paths", "Manifests, folders of them, kustomizations or charts; - is standard input", &flags->sources.paths,
            "PATH"},
           {"-n,--namespace", "The namespace of the objects that name none [default]", &flags->sources.namespace_name,
            "NAME"},
           {"--offline", "Fetch no chart of an add-on, and no remote base of a kustomization", &flags->sources.offline},
           {"--live", "Read the workloads from the cluster", &flags->sources.is_live},
           {.names = "--upgrade",
            .help = "Also simulate an upgrade to this version [the next minor version]",
            .target = &flags->upgrade,
            .value_name = "VERSION",
            .if_bare = next_minor},
           {"--peak", "Also place the pods with each HorizontalPodAutoscaler and KEDA scaler at its maximum",
            &flags->peak},
           {"--lose", "Simulate the loss of zone=N, pool=NAME or spot; separate several with commas", &flags->losses,
            "WHAT"},
           {"--suggest", "Also find the cheapest size and count for each pool", &flags->suggest},
           {"--headroom", "With --suggest, leave this share of each pool's CPU and memory free", &flags->headroom,
            "PERCENT"},
           {"--nodes", "Also list each node and its pods", &flags->nodes},
           {"--trace",
            "Also list the first 1,000 scheduling decisions: the pod, its node, and the nodes that could take it",
            &flags->trace},
           {"--html", "Also write the result as one HTML page", &flags->page, "FILE"}},
      .run = [flags](Context& context) { return run_fit(context, *flags); }};
  command.options.append_range(flags->subject.options());
  return command;
}

}  // namespace azkctl::cli
