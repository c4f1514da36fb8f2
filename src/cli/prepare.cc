#include "cli/prepare.h"

#include <ranges>

#include <fmt/format.h>

#include "cli/manifest_checks.h"
#include "cli/redaction.h"
#include "config/defaults.h"
#include "ops/apply.h"
#include "ops/preflight.h"

namespace azkctl::cli {
namespace {

std::unexpected<Error> several_clusters() {
  return fail("the file has several clusters", "choose one with --cluster", wrong_usage);
}

Result<> check_pools_to_roll(std::span<const std::string> names, std::span<const config::Cluster> clusters) {
  if (!names.empty() && clusters.size() > 1) return several_clusters();
  std::vector<std::string> known;
  if (clusters[0].plane == config::Plane::Kubeadm) known.emplace_back(config::control_plane_pool);
  for (const config::NodePool& pool : clusters[0].node_pools) known.push_back(pool.name);
  for (const std::string& name : names) {
    if (!std::ranges::contains(known, name))
      return fail(fmt::format("the file has no pool '{}'", name), "its pools are " + core::join(known, ", "),
                  wrong_usage);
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
  const std::vector<std::string> chosen = prepared.cluster_names();
  std::vector<std::string> names;
  for (const config::Cluster& cluster : prepared.checked.file.clusters) {
    if (cluster.wave < last && !std::ranges::contains(chosen, cluster.name)) names.push_back(cluster.name);
  }
  if (!names.empty() && prepared.job.has_changes())
    prepared.job.notes.add("this run does not wait for these clusters of earlier waves, because they are not chosen: " +
                           report::some_of(names));
}

}  // namespace

std::vector<std::string> Prepared::cluster_names() const {
  return {std::from_range, targets | std::views::transform([](const Target& each) { return each.cluster.name; })};
}

Result<Prepared> open_clusters(Context& context) {
  const std::vector<config::Cluster> clusters = TRY(load_clusters(context));
  Prepared prepared{.azure = TRY(Azure::open(context))};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  return prepared;
}

Result<Prepared> open_one_cluster(Context& context) {
  Prepared prepared = TRY(open_clusters(context));
  if (prepared.targets.size() > 1) return several_clusters();
  return prepared;
}

Result<Prepared> read_for_apply(Context& context, const ApplyOptions& options) {
  Checked checked = TRY(check_cluster_file(context));
  std::vector<config::Cluster> clusters = TRY(admit_clusters(context, checked.file, checked.diagnostics));
  TRY(check_pools_to_roll(options.roll, clusters));
  if (options.soak > core::Duration() && !has_waves(checked.file))
    return fail("--soak is for the time between waves, and the file has only one wave",
                "give the later clusters a higher spec.wave", wrong_usage);
  if (options.infra_only && !options.roll.empty() && clusters[0].plane != config::Plane::Aks)
    return fail("--infra-only cannot roll this cluster's pools, because new machines must join Kubernetes",
                "leave out --infra-only", wrong_usage);
  std::vector<incluster::LocalFiles> files;
  files.reserve(clusters.size());
  for (config::Cluster& cluster : clusters) {
    TRY(add_mirrors_of_environment(cluster.mirrors));
    files.push_back(TRY(incluster::read_local_files(cluster, variable("HOME"), find_tool("kubectl"))));
    learn_secrets(files.back(), context.console.redactor());
    if (!options.infra_only)
      TRY(print_diagnostics(context, checked.file, check_by_written_version(cluster, files.back())));
  }

  Prepared prepared{.azure = TRY(Azure::open(context)), .checked = std::move(checked), .files = std::move(files)};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  return prepared;
}

Result<Prepared> prepare_apply(Context& context, const JobFlags& flags) {
  ApplyOptions options = TRY(apply_options_of(flags));
  Prepared prepared = TRY(read_for_apply(context, options));
  options.catalog = prepared.checked.catalog;
  prepared.job = TRY(ops::plan_apply(prepared.azure->session(), prepared.targets, prepared.files, options));
  note_waves_left_out(prepared);
  TRY(redact_and_seal(prepared.job, context.console.redactor()));
  if (!prepared.job.has(engine::Action::Refuse))
    prepared.cost = ops::cost_change(prepared.job, prepared.targets, prepared.checked.catalog);
  return prepared;
}

Result<> check_live(Context& context, const Prepared& prepared) {
  const Checked& checked = prepared.checked;
  const std::vector<core::Diagnostic> found = TRY(ops::preflight(prepared.azure->session(), checked.file.clusters,
                                                                 prepared.targets, checked.catalog, &prepared.job));
  return print_diagnostics(context, checked.file, found);
}

}  // namespace azkctl::cli
