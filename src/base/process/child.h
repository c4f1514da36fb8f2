// Child programs. No shell is involved.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/core/result.h"

namespace azkctl::process {

struct Command {
  std::filesystem::path program;  // Not searched for.
  std::vector<std::string> arguments;
  std::filesystem::path folder = "/";  // To run in.
  std::filesystem::path input = "/dev/null";
  std::filesystem::path log = "/dev/null";  // Replaced by its output,
  std::filesystem::path error_log;          // and by its errors too unless this is set.
  int shared_descriptor = -1;               // The one further descriptor that it inherits.
  std::vector<std::string> environment;     // A worker's, as NAME=VALUE.
};

enum class Role {
  Worker,          // Is killed when the thread that started it ends, however that ends.
  GracefulWorker,  // A worker with state to save: it gets SIGTERM instead, and no signal from the terminal.
  Daemon,          // Has this program's environment and a session of its own, so that it can be released.
};

// A running program, which is killed and awaited when this goes.
class Child {
 public:
  static Result<Child> start(const Command& command, Role role);

  Child(Child&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Child& operator=(Child&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Child();

  int id() const { return id_; }  // 0 once it is known to have ended.
  bool running();
  bool succeeded() const { return succeeded_; }  // Known once `running` has said no.

  void ask_to_end() const;  // With SIGTERM.

  // Lets a daemon run on by itself.
  void release() { id_ = 0; }

 private:
  explicit Child(int id) : id_(id) {}

  int id_;
  bool succeeded_ = false;
};

// Becomes the other program, with the same environment and descriptors. Returns only if it cannot.
Error replace_with(const std::filesystem::path& program, std::vector<std::string> arguments);

// The last line of a log that is not empty, to quote when its program has failed.
std::string last_log_line(const std::filesystem::path& log);

}  // namespace azkctl::process
