// Kubeconfig files: reading the one that Azure hands out, and merging it into the user's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clients/kube/client.h"

namespace azkctl::kube {

// The code of the error for credentials that need a login plugin of someone else's.
inline constexpr auto needs_plugin = "NeedsLoginPlugin";

// The first cluster and user of a kubeconfig with embedded credentials. With `azkctl token` as its plugin, it has none.
Result<Access> read_access(const core::Secret& kubeconfig);

// Puts `azkctl token` in place of a plugin that asks Microsoft Entra ID for this audience. Any other kubeconfig comes
// back as it is. `environment` is NAME=VALUE.
Result<core::Secret> with_own_plugin(const core::Secret& kubeconfig, std::string_view audience,
                                     const std::vector<std::string>& command,
                                     const std::vector<std::string>& environment);

// The reverse of `read_access`, for a client certificate.
core::Secret write_kubeconfig(const Access& access);

// One cluster's entries, for another kubeconfig.
struct Credentials {
  core::Secret kubeconfig;
  std::string id;                  // Recorded in the context, so that a later merge knows the entries for its own.
  std::vector<std::string> names;  // The first that no other cluster's entry has is used.
};

struct Merged {
  core::Secret text;
  std::string context;
  bool is_current = false;
};

enum class Selection { Always, IfNone };  // When the context becomes the current one.

// Every other entry and key of `existing` is kept. `file` names it in errors.
Result<Merged> merge(const core::Secret& existing, const std::string& file, const Credentials& credentials,
                     Selection selection);

// The same in place: atomically, with mode 0600, and in turn with other merges.
Result<Merged> merge_into(const std::filesystem::path& file, const Credentials& credentials, Selection selection);

}  // namespace azkctl::kube
