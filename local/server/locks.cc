#include "local/server/locks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace azkctl::local::server {

Result<core::Descriptor> take_lock(const std::filesystem::path& path, core::Clock& clock, core::Duration timeout) {
  core::Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return core::fail_with_errno("lock", path);
  const core::Time deadline = clock.now() + timeout;
  while (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (clock.now() > deadline || !clock.sleep_for(std::chrono::milliseconds(10), {})) {
      return fail(fmt::format("another process still holds the lock {}", path.string()));
    }
  }
  return file;
}

void hold_for_life(const core::Descriptor& lock) { ::fcntl(lock.get(), F_DUPFD_CLOEXEC, 0); }

// The descriptor is never closed: closing it would give up the claim.
Result<> claim(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const struct flock whole{.l_type = F_WRLCK};
  if (file < 0 || ::fcntl(file, F_SETLK, &whole) != 0) return core::fail_with_errno("lock", path);
  return {};
}

std::optional<int> claimant_of(const std::filesystem::path& path) {
  const core::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock whole{.l_type = F_WRLCK};
  if (!file || ::fcntl(file.get(), F_GETLK, &whole) != 0 || whole.l_type == F_UNLCK) return std::nullopt;
  return whole.l_pid;
}

}  // namespace azkctl::local::server
