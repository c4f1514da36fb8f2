// The field table: the one declaration of each key of the file. Its larger parts have files of their own.
#pragma once

#include <vector>

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

const Codec<Cluster>& cluster_codec();
const Codec<NodePool>& pool_codec();

// `type` and `size` have what differs among the disks: how each key changes, and its place in ARM.
Codec<Disk> disk_table(About type = {}, About size = {});
std::vector<Row<NodePool>> node_rows();

Codec<Aks> aks_table();
std::vector<Row<AksFeatures>> feature_rows();
std::vector<Row<Aks>> security_rows();

Codec<Kubeadm> kubeadm_table();
Codec<Hosted> hosted_table();
Codec<Backup> backup_table();

Codec<Ssh> ssh_table();
Codec<Bastion> bastion_table();
Codec<MachineSettings> machine_settings_table();

Codec<Entra> entra_table();
Codec<Identities> identities_table();
Codec<WorkloadIdentity> workload_identity_table();
Codec<RoleAssignment> role_assignment_table();

Codec<Network> network_table();
Codec<ArmResource> resource_table();

inline About required(std::string_view meaning, std::vector<Change> change = {}) {
  return {.meaning = meaning, .required = true, .change = std::move(change)};
}

inline About changing(Change change, std::string_view meaning, std::string_view fallback = {}, Planes planes = {}) {
  return {.meaning = meaning, .fallback = fallback, .planes = planes, .change = {change}};
}

inline constexpr Change turns_off = in_place("deleting the line turns the feature off");
inline constexpr Change removes_own_tags =
    in_place("a tag that you remove from the file is removed in Azure; tags that others have set stay");
inline constexpr Change kept_on_machines = refused(keep_machines_value);

inline constexpr std::string_view patch_remark =
    "each field changes as the table below says; a field that you remove from the patch keeps its value, and `plan` "
    "reports that once";

}  // namespace azkctl::config
