#include "planes/backup_steps.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/creation_settings.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "planes/backups.h"

namespace azkctl::planes {
namespace {

engine::Step backup_step(const SelfManaged& cluster, const std::string& name, std::string reason) {
  return cluster.step("backup-" + name, "backup of " + cluster.site.cluster.name,
                      {engine::Action::Create, std::move(reason)});
}

std::string present_authority(const engine::State& state, const blueprint::Site& site) {
  return core::text_at(blueprint::creation_record(site, state), marks::authority_tag);
}

std::vector<Backup> own_backups(const engine::State& state, const blueprint::Site& site) {
  const std::string authority = present_authority(state, site);
  return authority.empty() ? std::vector<Backup>() : backups_in(state, site, authority);
}

}  // namespace

void add_backup_before(Job& job, const SelfManaged& cluster, TakeBackup take, const StepIds& after, const StepId& later,
                       const std::string& occasion) {
  if (!config::has_backups(cluster.site.cluster)) return;
  const engine::Step step = backup_step(cluster, "before-" + later.path().name(), "it is taken before the " + occasion);
  job.steps.add_before(later, step, after, std::bind_back(std::move(take), "before-" + occasion));
  job.steps.order({step.key()}, later);
  job.steps.order(role_steps(job, cluster.site), step.key());
}

// It shows that the cluster can do it by itself.
void add_first_backup(Job& job, const SelfManaged& cluster, TakeBackup take, const StepIds& after) {
  const blueprint::Site& site = cluster.site;
  if (!config::has_backups(site.cluster) || !own_backups(job.state, site).empty()) return;
  engine::Step step =
      backup_step(cluster, "first", "there is no backup yet; after this first one, a backup is taken every hour");
  step.phase = Phase::Workloads;
  job.steps.add(step, role_steps(job, site), std::bind_back(std::move(take), "first"));
  job.steps.order(after, step.key());
  if (has_others_backups(job.state, site))
    job.warnings.add(
        fmt::format("backup.container has another cluster's backups, which hold that cluster's keys, and {} could read "
                    "or delete them; give each cluster its own container",
                    site.cluster.name));
  if (present_authority(job.state, site).empty() && !backups_in(job.state, site).empty())
    job.notes.add(fmt::format(
        "{} starts empty; to bring back the earlier cluster of this name, run `apply --infra-only` and then `restore`",
        site.cluster.name));
}

Result<> add_manual_backup(Job& job, const SelfManaged& cluster, TakeBackup take) {
  if (present_authority(job.state, cluster.site).empty())
    return fail(fmt::format("the cluster {} has no control plane yet", cluster.site.cluster.name),
                "`azkctl apply` creates the control plane");
  const ResourceId container = blueprint::backup_container(cluster.site);
  const Json lists = core::at(body_in(job.state, container), "/properties/metadata");
  job.steps.add(
      backup_step(cluster, "manual", "`azkctl backup` asks for it"), {},
      [=, take = std::move(take)](const Work& work) -> Result<> {
        TRY(take(work, "manual"));
        Result<> listed = work.wait_until(std::chrono::seconds(20), [&]() -> Result<std::string> {
          const core::Document now = TRY(work.session.arm.get(arm::path_of(container)));
          return core::at(*now, "/properties/metadata") == lists
                     ? "the new backup is not listed in the container that the file names"
                     : "";
        });
        if (!listed && listed.error().code.empty())
          listed.error().help =
              "the backup went where spec.backup said at the last `apply`; run `azkctl apply` to use the new place";
        return listed;
      });
  return {};
}

void examine_backups(const engine::State& state, const blueprint::Site& site, core::Time now, Health& health) {
  if (!config::has_backups(site.cluster)) return;
  const std::vector<Backup> backups = own_backups(state, site);
  if (backups.empty()) {
    health.problems.emplace_back("there is no backup; `azkctl apply` sets up backups, or says why it cannot");
    return;
  }
  health.last_backup = backups.front().taken;
  if (const core::Duration age = now - backups.front().taken; age > backup_overdue)
    health.problems.push_back(fmt::format(
        "the newest backup is {} old; `azkctl backup` takes a new backup, or shows why it cannot", age_in_words(age)));
}

}  // namespace azkctl::planes
