// `azkctl local` is the program azkctl-local.

#include "base/process/child.h"
#include "base/process/program.h"
#include "cli/command.h"
#include "cli/environment.h"

namespace azkctl::cli {

Result<Exit> run_local(std::vector<std::string> arguments) {
  std::vector<std::filesystem::path> folders{process::own_path().parent_path()};
  folders.append_range(process::search_folders(variable("PATH")));
  const auto program = process::find_program("azkctl-local", folders);
  if (!program)
    return fail("cannot find azkctl-local", "azkctl-local is built with azkctl; put it in the same folder, or on PATH");
  return std::unexpected(process::replace_with(*program, std::move(arguments)));
}

// Declared for help and completion. `main` hands the command line over before it is parsed.
Command local_command() {
  const auto verb = [](const char* name, const char* summary) {
    return Command{
        .name = name, .summary = summary, .formats = {}, .run = [name](Context&) { return run_local({name}); }};
  };
  return {
      .name = "local",
      .summary = "Run a local cloud, to rehearse without Azure",
      .formats = {},
      .subcommands = {verb("up", "Start the local cloud"), verb("down", "Stop the local cloud, and keep its state"),
                      verb("status", "Say whether the local cloud is running"),
                      verb("env", "Print the shell exports that point azkctl at the local cloud"),
                      verb("image", "Build the image that the local cloud's virtual machines boot from"),
                      verb("exec", "Run a command in a virtual machine"), verb("kill", "Cut a virtual machine's power"),
                      verb("start", "Boot a virtual machine that was killed")}};
}

}  // namespace azkctl::cli
