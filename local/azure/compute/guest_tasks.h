// What the cloud waits for from inside machines: that they boot, and that scripts end.
//
// A task is a record beneath /guests/{vmId}, for as long as it is open:
//   kind       boot, command, extension or action
//   machine    its id, and `owner` that of the run command or extension
//   operation  the name of the one that waits for it
//   refusal    why it cannot run
//   strict     a script that fails fails the operation
//   patience   the script's timeout, in milliseconds
//   uid, script, environment, deadline
#pragma once

#include <string>
#include <vector>

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// These add the task to the subscription's effects, unless it is a script that runs `in_background`.
void await_boot(Subscription& subscription, const Json& machine);
std::string assign_script(Subscription& subscription, const Json& machine, Json task, bool in_background);  // Its key.

void drop_tasks(Store& store, const Json& machine);

// Whether any of the tasks with these keys is open, after ending those that are overdue or that no guest will do.
bool awaits_guests(Subscription& subscription, const Json& keys);

bool is_booting(const Store& store, const Json& machine);

// For the members of Cloud.
std::vector<GuestJob> due_jobs(const Store& store);
void note_boot(Subscription& subscription, const std::string& machine_uid, Result<> outcome);
void note_outcome(Subscription& subscription, const std::string& job_uid, GuestOutcome outcome);

}  // namespace azkctl::local::azure
