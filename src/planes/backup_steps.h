// When azkctl has a backup taken, beside the hourly ones, and how it tells that those are taken. For kubeadm's control
// planes and for tenants alike.
#pragma once

#include <functional>
#include <string>

#include "planes/health.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

using TakeBackup = std::function<Result<>(const Work&, const std::string& kind)>;

// These two add nothing to a cluster without backups. `occasion` is one word for what the step `later` does.
void add_backup_before(Job& job, const SelfManaged& cluster, TakeBackup take, const StepIds& after, const StepId& later,
                       const std::string& occasion);
void add_first_backup(Job& job, const SelfManaged& cluster, TakeBackup take, const StepIds& after);

Result<> add_manual_backup(Job& job, const SelfManaged& cluster, TakeBackup take);

// For a cluster that has a control plane.
void examine_backups(const engine::State& state, const blueprint::Site& site, core::Time now, Health& health);

}  // namespace azkctl::planes
