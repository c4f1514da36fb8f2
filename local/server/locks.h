// File locks. The kernel frees them however their holder ends, so unlike a pid file they are never stale.
#pragma once

#include <filesystem>
#include <optional>

#include "base/core/clock.h"
#include "base/core/file.h"

namespace azkctl::local::server {

// Waits for the lock. It is held until every process that has the descriptor has closed it.
Result<core::Descriptor> take_lock(const std::filesystem::path& path, core::Clock& clock, core::Duration timeout);

// Keeps a lock until this process has ended.
void hold_for_life(const core::Descriptor& lock);

// Marks a file as this process's for the rest of its life, so that `claimant_of` can name it.
Result<> claim(const std::filesystem::path& path);

// The process id, which is 0 if that process lives in another PID namespace.
std::optional<int> claimant_of(const std::filesystem::path& path);

}  // namespace azkctl::local::server
