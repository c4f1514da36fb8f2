#include "ops/backups.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/backups.h"
#include "config/defaults.h"
#include "ops/apply.h"
#include "planes/survey.h"

namespace azkctl::ops {
namespace {

Result<std::vector<Target>> with_backups(std::span<const Target> targets) {
  std::vector<Target> found;
  std::ranges::copy_if(targets, std::back_inserter(found),
                       [](const Target& each) { return config::has_backups(each.cluster); });
  if (!found.empty()) return found;
  const config::Cluster& cluster = targets.back().cluster;
  if (!cluster.backup.enabled)
    return fail(fmt::format("the file turns the backups of {} off", cluster.name), "delete spec.backup.enabled");
  return fail(
      fmt::format("{} is an AKS cluster, whose control plane is managed by Azure, so azkctl takes no backup of it",
                  cluster.name),
      "the add-on velero backs up any cluster's objects and volumes");
}

Result<engine::State> survey_of(const Session& session, std::span<const Target> targets) {
  planes::Survey survey(session);
  TRY(survey.find(targets));
  return engine::surviving(survey.state());
}

// A restore writes what the file says, so a mistake in the file must stop it, as it stops `apply`.
Result<> check_that_file_fits(const Job& compared) {
  const auto refused = std::ranges::find(compared.steps, engine::Action::Refuse, &engine::Step::action);
  if (refused == compared.steps.end()) return {};
  return fail(fmt::format("{}: {}", refused->resource.label, refused->reason),
              "nothing was changed; restore with the file that describes the cluster");
}

// The identity and roles for the backups are missing if backups were turned off, or have moved to another account.
void add_rights_to_backups(Job& job, const Job& compared, const blueprint::Site& site) {
  for (const engine::Step& step : compared.steps) {
    const bool is_role = site.cluster.manage_roles && step.id.is_a(types::role_assignment) &&
                         step.id.parent() == blueprint::backup_scope(site);
    const bool is_identity = step.id == blueprint::backup_identity(site) && step.id != site.identity;
    if (step.action == engine::Action::Create && (is_role || is_identity)) job.steps.add(step);
  }
}

}  // namespace

Result<Job> plan_backup(const Session& session, std::span<const Target> targets) {
  const std::vector<Target> chosen = TRY(with_backups(targets));
  Job job;
  job.state = TRY(survey_of(session, chosen));
  for (const Target& target : chosen)
    TRY(planes::plane_of(target.cluster).plan_backup(job, session, planes::live_target(target, job.state)));
  return job;
}

Result<std::vector<BackupList>> list_backups(const Session& session, std::span<const Target> targets) {
  const std::vector<Target> chosen = TRY(with_backups(targets));
  const engine::State state = TRY(survey_of(session, chosen));
  std::vector<BackupList> lists;
  for (const Target& target : chosen) {
    const Json& record = planes::plane_of(target.cluster).control_plane_record(target.site(), state);
    lists.push_back(
        {target.cluster.name, planes::backups_in(state, target.site()), core::text_at(record, marks::authority_tag)});
  }
  return lists;
}

Result<Job> plan_restore(const Session& session, const Target& target, const incluster::LocalFiles& files,
                         const planes::RestoreOptions& options) {
  // Not within the braces: GCC destroys an aggregate's base twice if a TRY returns from there.
  Job job{.consent = {.deletes_data = options.delete_data}};
  TRY(with_backups(std::span(&target, 1)));
  const auto [compared, live] = TRY(compare_with_azure(session, target, files, options.catalog));
  TRY(check_that_file_fits(compared));
  job.state = compared.state;
  const blueprint::Inputs inputs{.subscription = target.subscription,
                                 .ssh_public_key = files.ssh_public_key,
                                 .user_files = files.user_files,
                                 .catalog = options.catalog};
  add_rights_to_backups(job, compared, live.site());
  const std::size_t rights = job.steps.size();
  TRY(planes::plane_of(target.cluster).plan_restore(job, session, live, inputs, options));
  if (job.steps.size() == rights) job.steps = {};
  return job;
}

}  // namespace azkctl::ops
