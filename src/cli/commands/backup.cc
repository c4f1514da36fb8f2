// `backup`, `backup list` and `restore`.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/carry_out.h"
#include "cli/catalog_cache.h"
#include "cli/redaction.h"
#include "report/backups.h"

namespace azkctl::cli {
namespace {

struct RestoreFlags {
  std::string at;
  bool delete_data = false;
  bool yes = false;
};

Result<Exit> run_backup_list(Context& context) {
  const Prepared prepared = TRY(open_clusters(context));
  const Session& session = prepared.azure->session();
  const std::vector<ops::BackupList> lists = TRY(ops::list_backups(session, prepared.targets));
  if (context.wants_json()) {
    context.console.result_json(report::backups_json(lists));
  } else {
    context.console.result(report::backups_text(lists, session.clock.now(), context.console.result_style()));
  }
  return Exit::Done;
}

// A time in any other zone would choose another backup than was meant.
Result<std::optional<core::Time>> time_to_go_back_to(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const auto time = core::parse_timestamp(text); time && core::timestamp(*time) == text) return time;
  return fail(fmt::format("--at: '{}' is not a time in UTC", core::printable(text)),
              "write it as `azkctl backup list` does, as 2027-01-31T12:00:00Z", wrong_usage);
}

// A restore may create machines, so it reads the same mirrors and files as `apply`.
Result<Exit> run_restore(Context& context, const RestoreFlags& flags) {
  const std::optional<core::Time> at = TRY(time_to_go_back_to(flags.at));
  Prepared prepared = TRY(open_one_cluster(context));
  Target& target = prepared.targets.front();
  TRY(add_mirrors_of_environment(target.cluster.mirrors));
  const incluster::LocalFiles files = TRY(incluster::read_machine_files(target.cluster, variable("HOME")));
  learn_secrets(files, context.console.redactor());
  prepared.job =
      TRY(ops::plan_restore(prepared.azure->session(), target, files, {at, flags.delete_data, open_catalog(context)}));
  TRY(redact_and_seal(prepared.job, context.console.redactor()));
  return conclude(context, prepared, TRY(carry_out(context, prepared, flags.yes)), "restore");
}

}  // namespace

Command backup_command() {
  const Command list{.name = "list",
                     .summary = "List the backups, the newest first",
                     .examples = "azkctl backup list",
                     .reads_file = true,
                     .connects = true,
                     .run = run_backup_list};
  return {.name = "backup",
          .summary = "Back up a self-managed cluster or a tenant now",
          .examples = R"(azkctl backup
azkctl backup list)",
          .reads_file = true,
          .connects = true,
          .run = [](Context& context) { return run_operation(context, "backup", true, ops::plan_backup); },
          .subcommands = {list}};
}

Command restore_command() {
  const auto flags = std::make_shared<RestoreFlags>();
  return {
      .name = "restore",
      .summary = "Restore a self-managed cluster or a tenant from its newest backup, or from an earlier one",
      .examples = R"(azkctl restore
azkctl restore --at 2027-01-31T12:00:00Z)",
      .reads_file = true,
      .connects = true,
      .shows_plan = true,
      .options = {{"--at", "Restore the newest backup from this time or before, in UTC [the newest backup]", &flags->at,
                   "TIME"},
                  {"--delete-data", "Also delete the control-plane machines that do not answer", &flags->delete_data},
                  yes_option(flags->yes)},
      .run = [flags](Context& context) { return run_restore(context, *flags); }};
}

}  // namespace azkctl::cli
