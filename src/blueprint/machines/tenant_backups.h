// What backs up a tenant from within its management cluster: a CronJob that runs bootstrap/tenant.py. It reads the
// datastore with the tenant's own certificate, so it sees no other tenant's data.
#pragma once

#include <string>
#include <vector>

#include "base/core/json.h"
#include "blueprint/site.h"
#include "bootstrap/setup.h"

namespace azkctl::blueprint {

// The name that the CronJob and its ServiceAccount, Role, RoleBinding and ConfigMap share.
std::string backup_name(const config::Cluster& tenant);
std::vector<std::string> backup_paths(const config::Cluster& tenant);  // The CronJob's is the last.

// The Secrets with the tenant's authorities and keys, which a restore must bring back. The first has its CA.
std::vector<std::string> identity_secrets(const config::Cluster& tenant);

// The Secret in which a restore's pod hands those to azkctl.
std::string handover_secret(const config::Cluster& tenant);

// What only Azure and the management cluster can tell.
struct BackupInputs {
  bootstrap::BackupPlace place;
  std::string token_url;
  std::string client_id;
  std::vector<std::string> endpoints;  // The datastore's.
};

// In the order of `backup_paths`.
std::vector<Json> backup_objects(const Site& site, const BackupInputs& inputs);

// The body of the federated credential by which that ServiceAccount signs in.
Json backup_credential(const config::Cluster& tenant, const std::string& issuer);

}  // namespace azkctl::blueprint
