// Running bootstrap/tenant.py once, in a Job that is made from the CronJob of a tenant's backups.
#pragma once

#include <string>
#include <vector>

#include "planes/hosted/endpoint.h"

namespace azkctl::planes {

// Returns its result. If the program fails, the error's excerpt has its words.
Result<std::string> run_backup_job(const Work& work, const Hosting& hosting, const std::string& command,
                                   const std::string& argument);

// Ends those that an earlier run has left at work on this command. The step must declare its own id.
Result<> end_backup_jobs(const Work& work, const Hosting& hosting, const std::string& command);

// The paths at which to delete the CronJob, what it needs, and those Jobs, as far as they exist and are the owner's.
Result<std::vector<std::string>> backup_remains(const kube::Client& management, const blueprint::Site& tenant);

}  // namespace azkctl::planes
