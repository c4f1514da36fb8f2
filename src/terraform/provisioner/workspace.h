// The folder in which extras/provisioner runs for one cluster, and which has its state unless a backend does.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "terraform/provisioner/run.h"

namespace azkctl::provisioner {

inline constexpr auto own_state_advice =
    "give each cluster a state of its own, as with local.resource_group_name in the backend's key";
std::string state_mark_of(const blueprint::Site& site);

// Sorted. Empty if the folder cannot be read.
std::set<std::filesystem::path> folder_entries(const std::filesystem::path& folder);

// The folder that earlier releases shared among all clusters of this name. Empty unless it holds a state.
std::filesystem::path shared_workspace(const blueprint::Site& site, const std::filesystem::path& source);

// Prepares the folder, with links to the files of `source` and with `generated` beside them, and initialises it. It
// fails if the state there is another cluster's. `exists` tells whether the cluster does.
Result<TerraformRun> open_workspace(const Session& session, const blueprint::Site& site, process::Program program,
                                    const std::filesystem::path& source, const std::string& generated, bool exists);

}  // namespace azkctl::provisioner
