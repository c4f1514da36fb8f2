// Where a cluster's backups go: to a container of the user's, or to a storage account that is made with the cluster.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// Empty for a cluster without backups. In our own account, the machines create the container with their first backup.
ResourceId backup_container(const Site& site);
inline ResourceId account_of(const ResourceId& container) { return container.parent().parent(); }

// The identity that sends them, and where that needs its role. A tenant's own identity is on its workers, so its
// backups have another.
ResourceId backup_identity(const Site& site);
ResourceId backup_scope(const Site& site);

// By its name, which no account of the user's has.
bool is_backup_account(const ResourceId& id);

engine::Graph backup_resources(const Site& site, const Inputs& inputs);

}  // namespace azkctl::blueprint
