#include "base/process/child.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/core/file.h"
#include "base/core/text.h"

namespace azkctl::process {
namespace {

// The result points into `texts`, and ends with a null.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// `arguments` gets the program as its first.
std::vector<char*> argument_vector(const std::filesystem::path& program, std::vector<std::string>& arguments) {
  arguments.insert(arguments.begin(), program.string());
  return pointers_to(arguments);
}

// Runs between fork and exec in a program with threads, so it makes system calls only. Returns only on failure.
void exec_child(const Command& command, Role role, char* const* arguments, char* const* environment, pid_t parent) {
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::ignore = std::signal(SIGPIPE, SIG_DFL);  // Ours is ignored, and that would outlast exec.
  if (role == Role::Daemon && ::setsid() < 0) return;
  if (role == Role::GracefulWorker && ::setpgid(0, 0) != 0) return;
  const int parent_death_signal = role == Role::GracefulWorker ? SIGTERM : SIGKILL;
  if (role != Role::Daemon && (::prctl(PR_SET_PDEATHSIG, parent_death_signal) != 0 || ::getppid() != parent)) return;

  const int input = ::open(command.input.c_str(), O_RDONLY);
  constexpr int replacing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  const int log = ::open(command.log.c_str(), replacing, 0600);
  const int error_log = command.error_log.empty() ? log : ::open(command.error_log.c_str(), replacing, 0600);
  if (input < 0 || log < 0 || ::dup2(input, STDIN_FILENO) < 0 || ::dup2(log, STDOUT_FILENO) < 0 ||
      ::dup2(error_log, STDERR_FILENO) < 0 || ::chdir(command.folder.c_str()) != 0) {
    return;
  }
  // A pipe that our own caller left open would keep that caller waiting for as long as the child lives.
  constexpr int usual_descriptors = 1024;
  for (int descriptor = STDERR_FILENO + 1; descriptor < usual_descriptors; ++descriptor) {
    ::fcntl(descriptor, F_SETFD, descriptor == command.shared_descriptor ? 0 : FD_CLOEXEC);
  }
  ::execve(command.program.c_str(), arguments, role == Role::Daemon ? environ : environment);
}

}  // namespace

Result<Child> Child::start(const Command& command, Role role) {
  std::vector<std::string> arguments = command.arguments;
  const std::vector<char*> pointers = argument_vector(command.program, arguments);
  std::vector<std::string> variables = command.environment;
  const std::vector<char*> environment = pointers_to(variables);

  // The child writes its errno here. A successful exec closes the pipe instead.
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return core::fail_with_errno("run", command.program);
  const core::Descriptor errno_reader(ends[0]);
  core::Descriptor errno_writer(ends[1]);

  const pid_t parent = ::getpid();
  const pid_t id = ::fork();
  if (id < 0) return core::fail_with_errno("run", command.program);
  if (id == 0) {
    exec_child(command, role, pointers.data(), environment.data(), parent);
    const int cause = errno;
    ::_exit(::write(errno_writer.get(), &cause, sizeof cause) > 0 ? 127 : 126);
  }
  Child child(id);
  errno_writer = core::Descriptor();
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(errno_reader.get(), &cause, sizeof cause)) == 0) return child;
  errno = cause;
  return core::fail_with_errno("run", command.program);
}

Child::~Child() {
  if (id_ == 0) return;
  ::kill(id_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

bool Child::running() {
  if (int status = -1; id_ != 0 && ::waitpid(id_, &status, WNOHANG) != 0) {
    id_ = 0;
    succeeded_ = status == 0;
  }
  return id_ != 0;
}

void Child::ask_to_end() const {
  if (id_ != 0) ::kill(id_, SIGTERM);
}

Error replace_with(const std::filesystem::path& program, std::vector<std::string> arguments) {
  ::execv(program.c_str(), argument_vector(program, arguments).data());
  return core::fail_with_errno("run", program).error();
}

std::string last_log_line(const std::filesystem::path& log) {
  const std::string text = core::read_file(log).value_or("");
  return core::printable(core::split(core::trim(text), '\n').back());
}

}  // namespace azkctl::process
