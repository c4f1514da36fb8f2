// Taking a backup, listing them, and restoring one.
#pragma once

#include <span>

#include "planes/plane.h"

namespace azkctl::ops {

// These two pass over the clusters without backups, and fail if that is all of them.
Result<Job> plan_backup(const Session& session, std::span<const Target> targets);

struct BackupList {
  std::string cluster;
  std::vector<planes::Backup> backups;
  std::string authority;  // The hash of the key of its current certificate authority. Empty if it has none.
};
Result<std::vector<BackupList>> list_backups(const Session& session, std::span<const Target> targets);

// It runs a script that only reads on each of a kubeadm control plane's machines.
Result<Job> plan_restore(const Session& session, const Target& target, const incluster::LocalFiles& files,
                         const planes::RestoreOptions& options);

}  // namespace azkctl::ops
