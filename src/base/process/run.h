// Running a program to its end.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "base/core/clock.h"
#include "base/core/file.h"
#include "base/process/child.h"

namespace azkctl::process {

// A file with no name on any disk, so that a secret in it is gone with the process, however that ends.
class MemoryFile {
 public:
  static Result<MemoryFile> holding(std::string_view content);

  int descriptor() const { return descriptor_.get(); }

  // Valid in this process, and in a child that shares the descriptor.
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor()); }

 private:
  explicit MemoryFile(core::Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  core::Descriptor descriptor_;
};

struct Output {
  bool succeeded = false;
  std::string text;
  std::string errors;
};

// With `input` for its standard input. When `stop` fires or `timeout` has run out, a worker is killed. A GracefulWorker
// is asked to end, once, and gets another `timeout` to do so.
Result<Output> run(Command command, std::string_view input, core::Duration timeout, core::Clock& clock,
                   const std::stop_token& stop, Role role = Role::Worker);

}  // namespace azkctl::process
