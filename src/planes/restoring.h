// What the restores of a kubeadm control plane and of a tenant share.
//
// Nothing of the cluster changes before its backup has been checked and its present data saved. From then on a tag
// names the backup, so that a run that is killed goes on with the same one, and `apply` keeps out until the data is in
// place.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "planes/backup_steps.h"
#include "planes/backups.h"

namespace azkctl::planes {

// What that tag says.
struct RestoreMark {
  std::string backup;
  bool has_data = false;
  bool has_moved = false;           // To a datastore with other revisions than the workers have seen.
  std::optional<core::Time> since;  // When the data was in place.

  static RestoreMark on(const Json& record);
  bool has_begun() const { return !backup.empty(); }
  std::string objection_to_apply() const;  // Empty if there is none.
};

// What a restore is to do, as far as Azure tells.
struct Restoration {
  SharedCluster cluster;
  RestoreMark mark;
  Backup backup;
  core::Version version;  // The one that the control plane is to run.
  std::string authority;  // The hash of its key. Empty if no tag has it, until the backup has been fetched.

  static Result<Restoration> of(SharedCluster cluster, const engine::State& state, std::optional<core::Time> at);

  // For a control plane that has been lost once more before its last restore had ended. It may have served meanwhile,
  // and sent backups that are newer than the one that the tag names.
  void take_newest_since_mark(const engine::State& state);

  bool goes_on() const { return mark.backup == backup.name; }
  bool has_saved() const { return goes_on() && !mark.has_data; }

  // For the tasks.
  Result<> accept_authority(const std::string& certificate);
  Result<> mark_begun(const Work& work) const;
  Result<> mark_data_in_place(const Work& work, std::map<std::string, Json> further_tags, bool has_moved = false) const;
};

// Adds a restore's steps, each after the one before.
class RestoreSteps {
 public:
  RestoreSteps(Job& job, std::shared_ptr<const Restoration> restoration, StepIds after = {});

  StepId add(const char* name, std::string label, PlannedAction planned, Task task);
  void await(const StepId& other) { last_.push_back(other); }

  StepId add_fetching(Task task);
  void add_saving(TakeBackup take);
  void add_replacing(Task task);

  // The workers, and the backup of the restored cluster.
  void add_last(TakeBackup take);

 private:
  Job& job_;
  std::shared_ptr<const Restoration> restoration_;
  StepIds last_;
};

// A restore cannot hold the lease, since the Lease is restored with all other objects.
Result<> check_no_run_is_active(const SelfManaged& cluster);

// `apply` does the rest of a restore whose data is in place. This is the step that then takes the tag off.
void add_end_of_restore(Job& job, const SharedCluster& cluster, const StepIds& after);

}  // namespace azkctl::planes
