#include "cli/carry_out.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/manifest_checks.h"
#include "cli/redaction.h"
#include "config/defaults.h"
#include "ops/apply.h"
#include "ops/preflight.h"
#include "planes/guards.h"
#include "report/cost.h"
#include "report/plan.h"

namespace azkctl::cli {
namespace {

Result<> obtain_consent(const Context& context, const Prepared& prepared, const Job& job, const char* question) {
  if (!context.console.can_ask())
    return fail("there is no terminal to ask on, so nothing was changed", "pass --yes to go ahead", wrong_usage);
  context.console.say("\n" + TRY(prepared.azure->subscription_heading(prepared.targets)) +
                      report::stakes_text(job, context.console.style()));
  if (TRY(context.console.ask(question, prepared.azure->session().stop))) return {};
  return fail("not confirmed, so nothing was changed");
}

// A live line is cut to the screen, and a part of a secret would not be known for one.
class RedactedProgress final : public report::Progress {
 public:
  RedactedProgress(const Console& console, core::Clock& clock, std::function<report::Screen()> screen, const Job& job)
      : Progress(std::bind_front(&Console::say, &console), clock, console.style(), std::move(screen),
                 report::ClusterNames(job)),
        console_(console) {}

  void progressed(const engine::Step& step, const std::string& detail) override {
    Progress::progressed(step, console_.redactor()(detail));
  }

 private:
  const Console& console_;
};

Result<std::vector<engine::Outcome>> run_with_progress(Context& context, const Prepared& prepared, const Job& job) {
  const Console& console = context.console;
  const Session& session = prepared.azure->session();
  RedactedProgress progress(console, session.clock, context.debug ? nullptr : console.screen(), job);
  std::vector<engine::Outcome> outcomes = TRY(run_job(session, job, progress));
  for (engine::Outcome& outcome : outcomes) outcome.error = console.redacted(std::move(outcome.error));
  return outcomes;
}

// Returns what was done, in words.
Result<std::string> lift_guards(Context& context, const Prepared& prepared, bool yes) {
  const Job lifts = planes::lifts_alone(prepared.job);
  if (!yes) TRY(obtain_consent(context, prepared, lifts, "Lift only the guards?"));
  std::vector<std::string> done;
  for (const auto& [step, outcome] : std::views::zip(lifts.steps, TRY(run_with_progress(context, prepared, lifts)))) {
    if (outcome.fate == engine::Fate::Skipped) return core::interrupted();
    if (outcome.fate != engine::Fate::Done) return core::fail_in(step.resource.label, outcome.error);
    done.push_back(fmt::format("{}: {}", step.resource.label, step.reason));
  }
  return core::join(done, "; ") + "; nothing else was changed";
}

Result<Draining> draining_of(const JobFlags& flags) {
  using enum Drain;
  return Draining{flags.drain == "force"  ? Force
                  : flags.drain == "skip" ? Skip
                                          : Evict,
                  TRY(length_of_time("--drain-timeout", flags.drain_timeout))};
}

Result<> check_pools_to_roll(std::span<const std::string> names, std::span<const config::Cluster> clusters) {
  if (!names.empty() && clusters.size() > 1)
    return fail("the file has several clusters", "choose one with --cluster", wrong_usage);
  std::vector<std::string> known;
  if (clusters[0].plane == config::Plane::Kubeadm) known.emplace_back(config::control_plane_pool);
  for (const config::NodePool& pool : clusters[0].node_pools) known.push_back(pool.name);
  for (const std::string& name : names) {
    if (!std::ranges::contains(known, name))
      return fail(fmt::format("the file has no pool '{}'", name), "it has " + core::join(known, ", "), wrong_usage);
  }
  return {};
}

bool has_waves(const config::File& file) {
  return std::ranges::any_of(file.clusters,
                             [&](const config::Cluster& each) { return each.wave != file.clusters[0].wave; });
}

void note_waves_left_out(Prepared& prepared) {
  const int last =
      std::ranges::max(prepared.targets | std::views::transform([](const Target& each) { return each.cluster.wave; }));
  std::vector<std::string> names;
  for (const config::Cluster& cluster : prepared.checked.file.clusters) {
    const auto is_it = [&](const Target& each) { return each.cluster.name == cluster.name; };
    if (cluster.wave < last && std::ranges::none_of(prepared.targets, is_it)) names.push_back(cluster.name);
  }
  if (!names.empty() && prepared.job.has_changes())
    prepared.job.notes.push_back("of the earlier waves, these are not chosen, and so are not awaited: " +
                                 report::some_of(names));
}

// A step that ends as `left_undone` has said why, and does not fail the run.
bool is_shortfall(const engine::Step& step, const engine::Outcome& outcome) {
  if (outcome.fate == engine::Fate::Done || step.action == engine::Action::Keep) return false;
  return outcome.error.code != left_undone;
}

Option delete_data_option(bool& deletes) {
  return {"--delete-data", "Also delete the data, and other people's things, that the plan names", &deletes};
}

}  // namespace

Result<> add_mirrors_of_environment(config::Mirrors& mirrors) {
  for (const auto& [name, field] : {std::pair{"AZKCTL_MIRROR_CHARTS", &mirrors.default_charts},
                                    {"AZKCTL_MIRROR_IMAGES", &mirrors.images},
                                    {"AZKCTL_MIRROR_PACKAGES", &mirrors.packages}}) {
    if (!*field && !variable(name).empty()) *field = variable(name);
  }
  const std::string newest = variable("AZKCTL_MIRROR_KUBERNETES");
  if (newest.empty() || mirrors.packages != variable("AZKCTL_MIRROR_PACKAGES")) return {};
  const Result<core::Version> version = core::parse_version(newest);
  if (!version) return core::fail_in("AZKCTL_MIRROR_KUBERNETES", version.error());
  mirrors.newest_kubernetes = *version;
  return {};
}

Result<core::Duration> length_of_time(std::string_view flag, std::string_view text) {
  using namespace std::chrono_literals;
  const core::Duration unit = text.ends_with('s')   ? 1s
                              : text.ends_with('m') ? 60s
                              : text.ends_with('h') ? 3600s
                              : text.ends_with('d') ? 86'400s
                                                    : 0s;
  const std::int64_t amount = core::parse_integer(text.substr(0, text.size() - 1)).value_or(0);
  if (unit == 0s || amount < 1 || amount > 100'000)
    return fail(fmt::format("{}: '{}' is no length of time", flag, text), "write one number with s, m, h or d, as 90m",
                wrong_usage);
  return amount * unit;
}

Option yes_option(bool& yes) { return {"-y,--yes", "Do not ask first", &yes}; }

std::vector<Option> removal_options(RemovalOptions& options, bool& yes) {
  return {delete_data_option(options.delete_data),
          {"--infra-only", "Go on without the cluster's lease", &options.infra_only},
          yes_option(yes)};
}

std::vector<Option> job_options(JobFlags& flags) {
  return {{"--prune", "Also remove the pools, subnets, manifests and add-ons that the file no longer lists",
           &flags.options.prune},
          delete_data_option(flags.options.delete_data),
          {"--allow-outage", "Go ahead with the outages that the plan names", &flags.options.allow_outage},
          {"--adopt", "Take over an AKS cluster that azkctl did not create, by adding tags and nothing else",
           &flags.options.adopt},
          {"--infra-only", "Only the Azure resources: change nothing in Kubernetes", &flags.options.infra_only},
          {"--drain",
           "force also deletes pods that a budget or a mark holds or that have no controller; skip drains nothing",
           &flags.drain,
           {},
           {"evict", "force", "skip"}},
          {"--drain-timeout", "How long to wait for a node's pods to leave, as 90s or 2h. Default: 10m",
           &flags.drain_timeout, "TIME"},
          {"--soak", "How long the earlier waves must stay healthy before the next one starts, as 30m", &flags.soak,
           "TIME"}};
}

Result<Prepared> read_for_apply(Context& context, const ApplyOptions& options) {
  Checked checked = TRY(check_cluster_file(context));
  std::vector<config::Cluster> clusters = TRY(admit_clusters(context, checked.file, checked.diagnostics));
  TRY(check_pools_to_roll(options.roll, clusters));
  if (options.soak > core::Duration() && !has_waves(checked.file))
    return fail("--soak is for the time between waves, and the file has only one",
                "give the later clusters a higher spec.wave", wrong_usage);
  if (options.infra_only && !options.roll.empty() && clusters[0].plane != config::Plane::Aks)
    return fail("new machines must join Kubernetes", "leave out --infra-only", wrong_usage);
  std::vector<incluster::LocalFiles> files;
  files.reserve(clusters.size());
  for (config::Cluster& cluster : clusters) {
    TRY(add_mirrors_of_environment(cluster.mirrors));
    files.push_back(TRY(incluster::read_local_files(cluster, variable("HOME"), find_tool("kubectl"))));
    learn_secrets(files.back(), context.console.redactor());
    if (!options.infra_only)
      TRY(tell_diagnostics(context, checked.file, check_by_written_version(cluster, files.back())));
  }

  Prepared prepared{.azure = TRY(Azure::open(context)), .checked = std::move(checked), .files = std::move(files)};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  return prepared;
}

Result<Prepared> prepare_apply(Context& context, const JobFlags& flags) {
  ApplyOptions options = flags.options;
  options.draining = TRY(draining_of(flags));
  if (!flags.soak.empty()) options.soak = TRY(length_of_time("--soak", flags.soak));
  Prepared prepared = TRY(read_for_apply(context, options));
  options.catalog = prepared.checked.catalog;
  prepared.job = TRY(ops::plan_apply(prepared.azure->session(), prepared.targets, prepared.files, options));
  note_waves_left_out(prepared);
  redact(prepared.job, context.console.redactor());
  TRY(prepared.job.seal());
  if (!prepared.job.has(engine::Action::Refuse))
    prepared.cost = ops::cost_change(prepared.job, prepared.targets, prepared.checked.catalog);
  return prepared;
}

Result<> check_live(Context& context, const Prepared& prepared) {
  const Checked& checked = prepared.checked;
  const std::vector<core::Diagnostic> found = TRY(ops::preflight(prepared.azure->session(), checked.file.clusters,
                                                                 prepared.targets, checked.catalog, &prepared.job));
  return tell_diagnostics(context, checked.file, found);
}

Result<std::string> plan_for_people(const Context& context, const Prepared& prepared, const report::Style& style) {
  std::string text = report::plan_text(prepared.job, detail_of(context), style);
  if (!prepared.job.has_changes()) return text;
  const std::string cost = prepared.cost ? report::cost_change_text(*prepared.cost) : "";
  return fmt::format("{}\n{}{}", TRY(prepared.azure->subscription_heading(prepared.targets)), text, cost);
}

Result<std::vector<engine::Outcome>> carry_out(Context& context, const Prepared& prepared, bool yes) {
  Console& console = context.console;
  const Job& plan = prepared.job;
  if (context.wants_json()) {
    console.say(TRY(plan_for_people(context, prepared, console.style())));
  } else {
    console.result(TRY(plan_for_people(context, prepared, console.result_style())));
  }
  if (plan.has(engine::Action::Refuse)) {
    if (context.wants_json()) console.result_json(report::plan_json(plan));
    const engine::Step& first = *std::ranges::find(plan.steps, engine::Action::Refuse, &engine::Step::action);
    return fail(fmt::format("{}: {}", report::ClusterNames(plan).label_of(first), first.reason),
                prepared.job.lifts.size() == 0 ? "nothing was changed" : TRY(lift_guards(context, prepared, yes)));
  }
  if (plan.has_changes() && !yes) TRY(obtain_consent(context, prepared, plan, "Go ahead?"));
  return run_with_progress(context, prepared, prepared.job);
}

Exit conclude(Context& context, const Prepared& prepared, std::span<const engine::Outcome> outcomes,
              std::string_view command) {
  const Job& plan = prepared.job;
  context.console.say(report::outcomes_text(plan, outcomes, context.console.style()));
  if (context.wants_json()) context.console.result_json(report::plan_json(plan, outcomes));

  bool complete = true;
  for (std::size_t i = 0; i < outcomes.size(); ++i) complete = complete && !is_shortfall(plan.steps[i], outcomes[i]);
  if (complete) return Exit::Done;
  const bool interrupted = prepared.azure->session().stop.stop_requested();
  if (interrupted) context.console.say("Interrupted. What Azure has begun, it finishes by itself.\n");
  context.console.say(
      prepared.follows_saved_plan
          ? "What was done makes the saved plan stale. To go on from here, plan again, or apply without --plan.\n"
          : fmt::format("Run the same `azkctl {}` again to go on from here.\n", command));
  return Exit::Failed;
}

Result<Prepared> open_clusters(Context& context) {
  const std::vector<config::Cluster> clusters = TRY(load_clusters(context));
  Prepared prepared{.azure = TRY(Azure::open(context))};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  return prepared;
}

Result<Prepared> open_one_cluster(Context& context) {
  Prepared prepared = TRY(open_clusters(context));
  if (prepared.targets.size() > 1)
    return fail("the file has several clusters", "choose one with --cluster", wrong_usage);
  return prepared;
}

Result<Exit> run_operation(Context& context, std::string_view command, bool yes, const Operation& operation) {
  Prepared prepared = TRY(open_clusters(context));
  prepared.job = TRY(operation(prepared.azure->session(), prepared.targets));
  TRY(prepared.job.seal());
  return conclude(context, prepared, TRY(carry_out(context, prepared, yes)), command);
}

}  // namespace azkctl::cli
