// Checks the clusters' manifests for removed APIs.
#pragma once

#include <map>
#include <span>

#include "incluster/local_files.h"
#include "rules/check.h"

namespace azkctl::cli {

// The versions that live clusters run, by their names.
using RunningVersions = std::map<std::string, core::Version>;

// For `check`, which reads nothing else beside the file. Manifests that cannot be read get a note.
std::vector<core::Diagnostic> read_and_check_manifests(std::span<const config::Cluster> clusters,
                                                       const RunningVersions& running);

// For `plan` and `apply`. Where the file omits the version, the plan judges them by the live one instead.
std::vector<core::Diagnostic> check_by_written_version(const config::Cluster& cluster,
                                                       const incluster::LocalFiles& files);

}  // namespace azkctl::cli
