#include "base/process/child.h"

#include <csignal>
#include <optional>
#include <thread>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process/program.h"

namespace azkctl::process {
namespace {

// Blocks until the child has ended, and leaves it for its owner to collect.
siginfo_t await_end(const Child& child) {
  siginfo_t end{};
  ::waitid(P_PID, child.id(), &end, WEXITED | WNOWAIT);
  return end;
}

const Command endless{.program = "/bin/sleep", .arguments = {"1000"}};

TEST(Child, AWorkerGetsItsArgumentsAndFolderButNoEnvironment) {
  const std::filesystem::path log = testing::TempDir() + "azkctl-child-" + std::to_string(::getpid());
  Child child = Child::start({.program = "/bin/sh",
                              .arguments = {"-c", R"sh(echo first; echo "$0 in $(pwd) [$HOME]" >&2)sh", "a b"},
                              .folder = "/dev",
                              .log = log},
                             Role::Worker)
                    .value();
  await_end(child);
  EXPECT_FALSE(child.running());
  EXPECT_EQ(last_log_line(log), "a b in /dev []");
  std::filesystem::remove(log);
}

TEST(Child, AProgramThatCannotRunIsNamedWithTheCause) {
  EXPECT_EQ(Child::start({.program = "/absent"}, Role::Worker).error().message,
            "cannot run /absent: No such file or directory");
  EXPECT_EQ(replace_with("/absent", {}).message, "cannot run /absent: No such file or directory");
}

TEST(Child, EndsWithItsOwner) {
  std::optional<Child> child = Child::start(endless, Role::Daemon).value();
  const int id = child->id();
  EXPECT_TRUE(child->running());
  child.reset();
  EXPECT_NE(::kill(id, 0), 0);
}

TEST(Child, AWorkerEndsWithTheThreadThatStartedIt) {
  std::optional<Child> child;
  std::thread([&] { child = Child::start(endless, Role::Worker).value(); }).join();
  EXPECT_EQ(await_end(*child).si_status, SIGKILL);
}

TEST(Program, IsFoundOnlyInAbsoluteFoldersAndIfExecutable) {
  const auto folders = search_folders(":relative:/etc:/bin");
  EXPECT_EQ(folders, (std::vector<std::filesystem::path>{"/etc", "/bin"}));
  EXPECT_EQ(find_program("sh", folders), "/bin/sh");
  EXPECT_EQ(find_program("group", folders), std::nullopt);
}

}  // namespace
}  // namespace azkctl::process
