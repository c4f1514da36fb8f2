// extras/provisioner: the user's own Terraform, run after our infrastructure and destroyed before it.
#pragma once

#include <filesystem>

#include "job/job.h"

namespace azkctl::provisioner {

// Empty if the cluster's file has no such folder beside it, or that has no .tf file.
std::filesystem::path provisioner_folder(const config::Cluster& cluster);

// A hash of each of the user's files there, by its path within that folder.
Result<std::map<std::string, std::string>> provisioner_sources(const config::Cluster& cluster);

// For each cluster that has such a folder: has tofu or terraform make its plan, and adds a step if that has anything to
// do.
Result<> add_provisioners(Job& job, const Session& session, std::span<const Target> targets);

}  // namespace azkctl::provisioner
