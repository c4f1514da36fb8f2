#include "planes/restoring.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/certificate.h"
#include "clients/kube/lease.h"
#include "config/defaults.h"
#include "planes/machines/groups.h"
#include "planes/machines/setup.h"
#include "planes/machines/steps.h"

namespace azkctl::planes {
namespace {

constexpr std::string_view restored_mark = "@restored";
constexpr std::string_view moved_mark = "@moved";
constexpr auto saved_kind = "before-restore";

// The backup that a restore takes of the data that it replaces is chosen only by its exact time. Otherwise a rerun
// could bring back the very data that it was to replace.
Result<Backup> choose_backup(const std::vector<Backup>& backups, std::string_view begun, std::optional<core::Time> at,
                             core::Time now) {
  if (at > now && !std::ranges::contains(backups, *at, &Backup::taken))
    return fail(
        fmt::format("{} is in the future: the time in UTC is now {}", core::timestamp(*at), core::timestamp(now)),
        "`azkctl backup list` shows the times of the backups");
  auto found = std::ranges::find(backups, begun, &Backup::name);
  if (at || found == backups.end())
    found = std::ranges::find_if(backups, [&](const Backup& each) {
      return each.kind == saved_kind ? each.taken == at : !at || each.taken <= *at;
    });
  if (found != backups.end()) return *found;
  if (backups.empty())
    return fail("the cluster has no backup in the container that the file names",
                "write spec.backup as it was at the last `apply`");
  return fail(at ? fmt::format("no backup is from {} or before: the oldest is from {}", core::timestamp(*at),
                               core::timestamp(backups.back().taken))
                 : "the only backups are those that a restore took of the data that it replaced",
              "`azkctl backup list` shows the backups; choose one with --at");
}

// The workers' kubelets may not be newer than the API server, which reads what the minor before it has stored.
Result<core::Version> version_after(const Json& record, const Backup& backup) {
  const char* tag = core::at(record, marks::upgrading_tag).is_null() ? marks::running_tag : marks::upgrading_tag;
  const core::Version version =
      std::max(core::parse_version(core::text_at(record, tag)).value_or(backup.kubernetes), backup.kubernetes);
  if (version.minor <= backup.kubernetes.minor + 1) return version;
  return fail(fmt::format("the backup of {} is from Kubernetes {}, more than one minor version before the cluster's {}",
                          core::timestamp(backup.taken), backup.kubernetes, version),
              "choose a later backup with --at");
}

// What the scripts of bootstrap/ print for a backup that can never be read. No exit code tells this case apart.
constexpr auto damage_report = "the backup is damaged";

// An excerpt means that a script has run and failed.
Error with_fetch_help(Error error) {
  if (error.excerpt.contains(damage_report)) {
    error.help = "the cluster's data is unchanged; choose another backup with --at, from `azkctl backup list`";
    error.code = rerun_cannot_help;
  } else if (!error.excerpt.empty()) {
    error.help = "the cluster's data is unchanged; --at chooses another backup";
  }
  return error;
}

// One machine at a time, so that a workload with replicas keeps serving. First all watchers must have connected again,
// which client-go tries at least every minute.
Result<> restart_watchers(const Work& work, const SelfManaged& cluster) {
  if (!RestoreMark::on(*work.driver.known(cluster.record())).has_moved) return {};
  work.tell("the datastore has changed, so the containers that watch the API must restart");
  TRY(work.session.arm.channel().pause(std::chrono::minutes(1)));
  const bootstrap::Script script =
      bootstrap::rewatch(config::service_cidr(cluster.site.cluster).at(1), TRY(cluster.api->facts()).endpoint);
  for (const blueprint::MachineGroup& group : cluster.workers()) {
    for (const Machine& machine : TRY(settled_machines(work, group.set))) {
      if (!TRY(takes_scripts(work.session, machine))) continue;
      work.tell("restarting the containers that watch the API on " + machine.host);
      const Result<std::string> done = run_script(work.session, machine, script);
      if (!done && !TRY(is_gone(work, machine))) return std::unexpected(done.error());
    }
  }
  return {};
}

// The backup may lack a worker's Node or a pool's token, and its labels tell of an earlier setup.
Result<> rejoin_workers(const Work& work, const SelfManaged& cluster) {
  TRY(restart_watchers(work, cluster));
  for (const blueprint::MachineGroup& group : cluster.workers()) {
    if (work.driver.known(group.set)->is_null()) continue;
    if (group.has_model) TRY(update_model(work, cluster, group));
    TRY(join_workers(work, cluster, group, false));
  }
  return set_up_machines(work, cluster, cluster.workers(), Trust::Nothing);
}

}  // namespace

RestoreMark RestoreMark::on(const Json& record) {
  const std::string text = core::text_at(record, marks::restoring_tag);
  return {text.substr(0, text.find('@')), text.contains('@'), text.contains(moved_mark),
          core::parse_timestamp(text.substr(text.rfind('@') + 1))};
}

std::string RestoreMark::objection_to_apply() const {
  return has_begun() && !has_data ? "a restore has begun; `azkctl restore` finishes it" : "";
}

Result<Restoration> Restoration::of(SharedCluster cluster, const engine::State& state, std::optional<core::Time> at) {
  if (!state.contains(cluster->site.identity))
    return fail(fmt::format("the cluster {} does not exist", cluster->site.cluster.name),
                "run `azkctl apply --infra-only` first, to create the Azure resources that a restore needs");
  const Json& record = body_in(state, cluster->record());
  const RestoreMark mark = RestoreMark::on(record);
  const std::string authority = core::text_at(record, marks::authority_tag);
  const Backup backup =
      TRY(choose_backup(backups_in(state, cluster->site, authority), mark.backup, at, cluster->session.clock.now()));
  const core::Version version = TRY(version_after(record, backup));
  return Restoration{std::move(cluster), mark, backup, version, authority};
}

void Restoration::take_newest_since_mark(const engine::State& state) {
  const std::vector<Backup> backups = backups_in(state, cluster->site, authority);
  const auto newest = std::ranges::find_if(backups, [](const Backup& each) { return each.kind != saved_kind; });
  if (mark.since && newest != backups.end() && newest->taken > *mark.since) backup = *newest;
}

Result<> Restoration::accept_authority(const std::string& certificate) {
  const std::string found = TRY(pki::key_hash(certificate));
  if (!found.starts_with(authority.empty() ? backup.authority : authority))
    return fail("the backup has another cluster's certificate authority", "choose another backup with --at",
                rerun_cannot_help);
  authority = found;
  return {};
}

Result<> Restoration::mark_begun(const Work& work) const {
  return tag_control_plane(work, *cluster, {{marks::restoring_tag, backup.name}});
}

Result<> Restoration::mark_data_in_place(const Work& work, std::map<std::string, Json> further_tags,
                                         bool has_moved) const {
  std::map<std::string, Json> tags = std::move(further_tags);
  tags[marks::restoring_tag] = fmt::format("{}{}@{}", backup.name, has_moved ? moved_mark : restored_mark,
                                           core::timestamp(work.session.clock.now()));
  if (core::text_at(*work.driver.known(cluster->record()), marks::authority_tag).empty()) {
    tags[marks::authority_tag] = authority;
    tags[marks::running_tag] = tags[marks::version_tag] = fmt::to_string(version);
  }
  return tag_control_plane(work, *cluster, tags);
}

RestoreSteps::RestoreSteps(Job& job, std::shared_ptr<const Restoration> restoration, StepIds after)
    : job_(job), restoration_(std::move(restoration)), last_(std::move(after)) {
  last_.append_range(role_steps(job, restoration_->cluster->site));
}

StepId RestoreSteps::add(const char* name, std::string label, PlannedAction planned, Task task) {
  engine::Step step = restoration_->cluster->step(name, std::move(label), std::move(planned));
  last_ = {job_.steps.add(std::move(step), last_, std::move(task)).key()};
  return last_.front();
}

StepId RestoreSteps::add_fetching(Task task) {
  return add("fetch", "check of the backup of " + core::timestamp(restoration_->backup.taken),
             {engine::Action::Confirm},
             [task = std::move(task)](const Work& work) { return task(work).transform_error(with_fetch_help); });
}

void RestoreSteps::add_saving(TakeBackup take) {
  add("save", "backup of the current data",
      {engine::Action::Create, "`restore --at` with this backup's time undoes this restore"},
      std::bind_back(std::move(take), saved_kind));
}

void RestoreSteps::add_replacing(Task task) {
  const SelfManaged& cluster = *restoration_->cluster;
  const core::Time taken = restoration_->backup.taken;
  const std::string reason = fmt::format(
      "it goes back to {}, {} ago. Every change to Kubernetes since then is lost, and pods that are newer stop. Disks "
      "keep their content",
      core::timestamp(taken), age_in_words(cluster.session.clock.now() - taken));
  const engine::Effect loss{.what = "its data since the backup", .id = cluster.step_id("restore").path()};
  add("restore", "data of " + cluster.site.cluster.name, {engine::Action::Replace, reason, {}, {loss}},
      std::move(task));
}

// The last backup makes the restored state the newest, so that the next restore does not undo this one.
void RestoreSteps::add_last(TakeBackup take) {
  const SharedCluster cluster = restoration_->cluster;
  add("workers", "workers", {engine::Action::Confirm},
      [cluster](const Work& work) { return rejoin_workers(work, *cluster); });
  add("finish", "backup of the restored cluster", {engine::Action::Create, "it becomes the newest backup"},
      [cluster, take = std::move(take)](const Work& work) -> Result<> {
        TRY(take(work, "after-restore"));
        return tag_control_plane(work, *cluster, {{marks::restoring_tag, nullptr}});
      });
  job_.notes.add("afterwards, run `azkctl apply` to repeat the changes made to the file since the backup");
}

// A run that was killed a moment ago still holds the lease, but no longer renews it.
Result<> check_no_run_is_active(const SelfManaged& cluster) {
  const auto read = [&] {
    return cluster.api->sign_in()
        .and_then([&](const auto&) { return cluster.api->probed_client(); })
        .and_then(kube::read_lease);
  };
  const Result<kube::Lease> lease = read();
  if (!lease || lease->holder.empty() || cluster.session.clock.now() - lease->renewed > lease->duration) return {};
  TRY(cluster.session.arm.channel().pause(lease_duration));
  if (const Result<kube::Lease> later = read(); later && (later->holder.empty() || later->revision == lease->revision))
    return {};
  return held_by(*lease);
}

void add_end_of_restore(Job& job, const SharedCluster& cluster, const StepIds& after) {
  if (!RestoreMark::on(body_in(job.state, cluster->record())).has_begun()) return;
  job.steps.add(cluster->step("restored", "restore of " + cluster->site.cluster.name,
                              {engine::Action::Update,
                               "it was interrupted after its data was in place, and this run finishes it"}),
                after, [cluster](const Work& work) -> Result<> {
                  TRY(restart_watchers(work, *cluster));
                  return tag_control_plane(work, *cluster, {{marks::restoring_tag, nullptr}});
                });
}

}  // namespace azkctl::planes
