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

// In order.
std::set<std::filesystem::path> folder_entries(const std::filesystem::path& folder);

// A folder with a state that is named after the cluster alone, as all of that name once shared it. Empty if none.
std::filesystem::path shared_workspace(const blueprint::Site& site, const std::filesystem::path& source);

// Lays the folder out, with links to the files of `source` and with `generated` beside them, and initialises it. It
// fails if the state there is another cluster's. `exists` tells whether the cluster does.
Result<TerraformRun> open_workspace(const Session& session, const blueprint::Site& site, process::Program program,
                                    const std::filesystem::path& source, const std::string& generated, bool exists);

}  // namespace azkctl::provisioner
