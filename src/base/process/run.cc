#include "base/process/run.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace azkctl::process {
namespace {

using namespace std::chrono_literals;

Result<> await(Child& child, const Command& command, core::Duration timeout, core::Clock& clock,
               const std::stop_token& stop) {
  for (const core::Time start = clock.now(); child.running();) {
    const core::Duration elapsed = clock.now() - start;
    if (elapsed > timeout)
      return fail(fmt::format("{} has not ended after {} minutes", command.program.string(), elapsed / 1min));
    if (!clock.sleep_for(std::clamp<core::Duration>(elapsed / 10, 2ms, 200ms), stop)) return core::interrupted();
  }
  return {};
}

}  // namespace

Result<MemoryFile> MemoryFile::holding(std::string_view content) {
  core::Descriptor file(::memfd_create("azkctl", MFD_CLOEXEC));
  if (!file || ::fchmod(file.get(), 0600) != 0 ||
      ::write(file.get(), content.begin(), content.size()) != std::ssize(content)) {
    return core::fail_with_errno("make", "a file in memory");
  }
  return MemoryFile(std::move(file));
}

Result<Output> run(Command command, std::string_view input, core::Duration timeout, core::Clock& clock,
                   const std::stop_token& stop, Role role) {
  const MemoryFile given = TRY(MemoryFile::holding(input));
  const MemoryFile text = TRY(MemoryFile::holding(""));
  const MemoryFile errors = TRY(MemoryFile::holding(""));
  command.input = given.path();
  command.log = text.path();
  command.error_log = errors.path();

  Child child = TRY(Child::start(command, role));
  if (const Result<> ended = await(child, command, timeout, clock, stop); !ended) {
    if (role == Role::GracefulWorker) {
      child.ask_to_end();
      std::ignore = await(child, command, timeout, clock, {});
    }
    return std::unexpected(ended.error());
  }
  Output output{.succeeded = child.succeeded(), .text = TRY(core::read_file(text.path()))};
  output.errors = TRY(core::read_file(errors.path()));
  return output;
}

}  // namespace azkctl::process
