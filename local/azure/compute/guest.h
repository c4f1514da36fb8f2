// What the cloud tells whoever runs its virtual machines, and what it wants to hear back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/core/clock.h"
#include "base/core/json.h"

namespace azkctl::local::azure {

struct AttachedDisk {
  int lun = 0;
  std::string id;
  std::int64_t size_gib = 0;
};

// A virtual machine or a scale set's instance that should be running. AKS's nodes are none.
// Ids are spelled as a GET of their resource spells them.
struct Machine {
  std::string id;
  std::string uid;  // The vmId: a machine that is made again under one name has another.
  std::string computer_name;
  std::string custom_data;  // Decoded.
  std::string admin_user;
  std::string size;
  std::string location;
  std::string zone;  // As "1". Empty for none.
  int fault_domain = 0;
  std::vector<std::string> ssh_keys;
  std::vector<std::string> identities;  // The ids of the user-assigned ones.
  core::Document image;                 // Its imageReference.
  std::string scale_set;                // An id, or empty.

  // Of the primary network interface and its primary configuration.
  std::string nic;
  std::string address;
  std::string subnet;
  std::string subnet_range;
  std::string public_address;  // Empty for none.
  bool ip_forwarding = false;
  std::vector<std::string> security_groups;  // The subnet's, then the interface's.
  std::vector<std::string> backend_pools;

  std::vector<AttachedDisk> disks;  // Data disks.
};

// A run command or an extension: a script to run as root in a machine that has booted.
struct GuestJob {
  std::string uid;  // Of this run: a script that is to run again has another.
  std::string machine_uid;
  std::string script;
  std::map<std::string, std::string> environment;
  core::Duration timeout{};  // After so long, whoever runs it kills it and reports `timed_out`.
};

struct GuestOutcome {
  int exit_code = 0;
  std::string output;
  std::string errors;
  bool timed_out = false;
};

}  // namespace azkctl::local::azure
