#include "convert/export/export.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/carry_out.h"

namespace azkctl::cli {
namespace {

struct ExportFlags {
  std::string folder;
  bool import_blocks = false;
  bool force = false;
};

Result<std::optional<std::string>> public_key_of(const config::Cluster& cluster) {
  return TRY(incluster::read_local_files(cluster, variable("HOME"), find_tool("kubectl"))).ssh_public_key;
}

Result<std::vector<convert::Subject>> live_subjects(Context& context) {
  const Prepared prepared = TRY(prepare_apply(context, {.options = {.infra_only = true}}));
  // Terraform would otherwise begin by making the changes that azkctl has not.
  if (prepared.job.has_drift()) {
    context.console.say(TRY(plan_for_people(context, prepared, context.console.style())));
    return fail("the cloud does not match the file, so Terraform would start by changing the cluster",
                "run `azkctl apply` first");
  }
  std::vector<convert::Subject> subjects;
  for (const auto& [cluster, subscription] : prepared.targets) {
    if (engine::is_stopped(engine::body_in(prepared.job.state, blueprint::Site(cluster, subscription).id)))
      return fail(fmt::format("the cluster {} is stopped, so its pools' counts are not known", cluster.name),
                  "run `azkctl start` first");
    subjects.push_back({cluster, subscription, TRY(public_key_of(cluster))});
    convert::take_live(subjects.back(), prepared.job, prepared.job.state);
  }
  return subjects;
}

Result<std::vector<convert::Subject>> offline_subjects(Context& context) {
  Checked checked = TRY(check_cluster_file(context));
  if (!core::has_errors(checked.diagnostics)) convert::settle_tenant_networks(checked.file.clusters);
  std::vector<convert::Subject> subjects;
  for (const config::Cluster& cluster : TRY(admit_clusters(context, checked.file, checked.diagnostics))) {
    const blueprint::Inputs inputs{.ssh_public_key = TRY(public_key_of(cluster)), .catalog = checked.catalog};
    subjects.push_back(TRY(convert::subject_of(cluster, inputs, subjects)));
  }
  return subjects;
}

Result<Exit> run_export(Context& context, const ExportFlags& flags,
                        convert::Exported (*write)(const convert::Subject&)) {
  const std::vector<convert::Subject> subjects =
      TRY(flags.import_blocks ? live_subjects(context) : offline_subjects(context));
  std::map<std::string, std::string> files;
  std::vector<std::string> notes;
  for (const convert::Subject& subject : subjects) {
    const convert::Exported exported = write(subject);
    const std::string own = subjects.size() > 1 ? subject.cluster.name : "";
    for (const auto& [name, content] : exported.files)
      files[std::filesystem::path(flags.folder) / own / name] = content;
    for (const std::string& note : exported.notes)
      notes.push_back(own.empty() ? note : fmt::format("{}: {}", own, note));
  }
  std::vector<std::string> paths;
  std::error_code ignored;  // Writing the file reports the cause.
  for (const auto& [path, content] : files) {
    if (!flags.force && std::filesystem::exists(path, ignored) && core::read_file(path) != content)
      return fail(fmt::format("{} exists and differs, so nothing was written", path),
                  "name another folder, or pass --force");
    paths.push_back(path);
  }
  for (const auto& [path, content] : files) TRY(core::replace_file(path, content));
  for (const std::string& note : notes) context.console.note(note);
  if (context.wants_json()) {
    context.console.result_json({{"files", paths}, {"notes", notes}});
  } else {
    context.console.result(fmt::format("Wrote {}.\n", core::join(paths, ", ")));
  }
  return Exit::Done;
}

}  // namespace

Command export_command() {
  const auto flags = std::make_shared<ExportFlags>();
  const Option folder{.names = "--out",
                      .help = "The folder to write; with several clusters, each gets a subfolder",
                      .target = &flags->folder,
                      .value_name = "DIR",
                      .required = true};
  const Option force{"--force", "Replace files that differ", &flags->force};
  return {
      .name = "export",
      .summary = "Write the file's Azure resources as Terraform or as an ARM template",
      .formats = {},
      .subcommands = {
          {.name = "terraform",
           .summary = "Write Terraform code for the azurerm provider. Offline unless --import-blocks",
           .examples = R"(azkctl export terraform --out infra
azkctl export terraform --out infra --import-blocks    # move the live cluster to Terraform)",
           .reads_file = true,
           .connects = true,
           .options = {folder,
                       force,
                       {"--import-blocks", "Also write the blocks that bring the live cluster into Terraform's state",
                        &flags->import_blocks}},
           .run = [flags](Context& context) { return run_export(context, *flags, convert::export_terraform); }},
          {.name = "arm",
           .summary = "Write an ARM template. Offline",
           .examples = "azkctl export arm --out template",
           .reads_file = true,
           .options = {folder, force},
           .run = [flags](Context& context) { return run_export(context, *flags, convert::export_arm); }}}};
}

}  // namespace azkctl::cli
