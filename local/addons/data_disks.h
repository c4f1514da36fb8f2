// The disk driver's work on a machine's data disks.
#pragma once

#include <string>

#include "local/addons/caller.h"

namespace azkctl::local::addons {

// Returns the LUN: the lowest that is free, unless the disk has one.
Result<std::int64_t> attach_disk(const Caller& caller, const CloudConfig& config, const azure::Machine& machine,
                                 const std::string& disk, const std::string& caching);

// A machine that is gone has let go of its disks.
Result<> detach_disk(const Caller& caller, const std::string& machine_id, const std::string& disk);

}  // namespace azkctl::local::addons
