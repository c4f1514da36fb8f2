// The files that a machine boots with.
#pragma once

#include "local/azure/compute/guest.h"
#include "local/sandbox/image.h"
#include "local/sandbox/machine_folder.h"

namespace azkctl::local::sandbox {

// Where a machine finds init.sh, disks.sh and agent.py.
inline constexpr std::string_view guest_folder = "/usr/lib/sandbox/";

// Writes what boot.sh and init.sh expect in the folder. A machine keeps the image that it first booted from.
Result<> provision(const MachineFolder& folder, const azure::Machine& machine, const Image& image);

}  // namespace azkctl::local::sandbox
