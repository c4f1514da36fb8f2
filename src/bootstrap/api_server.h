// What a control plane's programs are started with, on machines and in a tenant's pods alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/cluster.h"

namespace azkctl::bootstrap {

// Where the programs find azkctl's files, and the user's.
inline constexpr auto own_folder = "/etc/kubernetes/azkctl";
inline constexpr auto user_folder = "/etc/kubernetes/files";

// An API server that lacks the key cannot read what another has encrypted. So in a cluster that had none, all get it
// first, and only then does any use it.
enum class Encryption { None, Reads, Writes };

// In `own_folder`. With `Reads`, Secrets are still written as plain text.
std::string encryption_file(Encryption stage);
inline constexpr auto audit_policy_file = "audit-policy.yaml";
std::string_view audit_policy();

// Flags by their names without dashes, in their order. A name may be repeated.
using Flags = std::vector<std::pair<std::string, std::string>>;

// For encryption, the audit policy and sign-in.
Flags api_server_flags(const config::Cluster& cluster, Encryption stage);

// The user's arguments, each as --NAME=VALUE, replace ours of the same name.
Flags with_extra_arguments(Flags ours, const std::vector<std::string>& written);

}  // namespace azkctl::bootstrap
