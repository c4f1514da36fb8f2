// A machine's setup: what it has beside Kubernetes itself. All but `pool_files` can change while its pods run.
#pragma once

#include <string>

#include "bootstrap/files.h"
#include "config/cluster.h"

namespace azkctl::bootstrap {

// The proxy and the trusted authorities, which the installation needs too. They hold no secret.
Files network_files(const config::MachineSettings& settings);

// As HTTPS_PROXY, in both letter cases. Empty without a proxy.
config::TextMap proxy_variables(const config::MachineSettings& settings);

Files login_files(const config::MachineSettings& settings, const UserFiles& user_files);
Files ssh_files(const std::string& public_key);

struct KubeletSetup {
  bool reserves = true;
  bool is_signed = true;  // It asks the cluster for its serving certificate.
};
Files kubelet_files(KubeletSetup setup);

// For a control plane: the service that approves those certificates.
Files approver_files();

// For a control plane too. backups.py reads these.
struct BackupPlace {
  std::string container;  // Its URL.
  std::string folder;
  std::string lists;     // What starts the keys of the container's metadata that are this cluster's.
  std::string identity;  // Its id.
  std::string metadata;  // The URL at which the machine gets that identity's tokens.
};
Files backup_files(const BackupPlace& place);

// What backs up a tenant, by the files' names. tenant.py is the one to run.
config::TextMap tenant_backup_programs();

// The kubelet's settings, sysctls and commands, which a machine gets once, before it joins.
Files pool_files(const config::NodePool& pool);

}  // namespace azkctl::bootstrap
