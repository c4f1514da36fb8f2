// Keeping the CronJob of a tenant's backups true to the file, with the federated credential by which it signs in.
#pragma once

#include <memory>

#include "planes/backup_steps.h"
#include "planes/hosted/endpoint.h"

namespace azkctl::planes {

TakeBackup backups_of(const std::shared_ptr<const Hosting>& hosting);

// Why the management cluster cannot run them; empty if it can.
Result<std::string> why_no_backups(const Job& job, const Hosting& hosting);

// The step that sets them up. By `after`, the namespace and the DataStore exist.
Result<StepId> add_backup_schedule(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after);

// For `apply`: that step, and the first backup and the one before an upgrade. No backup is set up before `encryption`,
// so that none holds a Secret as plain text.
Result<> add_tenant_backups(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after,
                            const StepId& encryption);

}  // namespace azkctl::planes
