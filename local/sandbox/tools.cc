#include "local/sandbox/tools.h"

#include <map>
#include <set>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "base/process/program.h"
#include "base/process/run.h"

namespace azkctl::local::sandbox {
namespace {

// Not the user's PATH: root's often lacks the sbin folders, and a development environment shadows system programs.
constexpr std::string_view system_path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

std::optional<std::filesystem::path> find_tool(std::string_view name) {
  return process::find_program(name, process::search_folders(system_path));
}

}  // namespace

bool path_exists(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

Result<> require_tools(std::initializer_list<std::string_view> names) {
  const std::map<std::string_view, std::string_view> packages_by_tool{{"dpkg-deb", "dpkg"},
                                                                      {"ip", "iproute2"},
                                                                      {"nft", "nftables"},
                                                                      {"nsenter", "util-linux"},
                                                                      {"systemd-nspawn", "systemd-container"},
                                                                      {"unshare", "util-linux"}};
  std::vector<std::string_view> missing;
  std::set<std::string_view> packages;
  for (const std::string_view name : names) {
    if (find_tool(name)) continue;
    missing.push_back(name);
    packages.insert(packages_by_tool.contains(name) ? packages_by_tool.at(name) : name);
  }
  if (missing.empty()) return {};
  return fail(fmt::format("this machine lacks programs that the local cloud needs: {}", fmt::join(missing, ", ")),
              fmt::format("on Debian or Ubuntu, run `apt-get install {}`", fmt::join(packages, " ")));
}

process::Command tool(std::string_view name, std::vector<std::string> arguments) {
  return {.program = find_tool(name).value_or(name),
          .arguments = std::move(arguments),
          .environment = {fmt::format("PATH={}", system_path)}};
}

process::Command script(std::string_view text, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"--norc", "-c", std::string(text), "azkctl-local"});
  return tool("bash", std::move(arguments));
}

Result<> run_briefly(const process::Command& command, std::string_view input) {
  core::SystemClock clock;
  const process::Output output = TRY(process::run(command, input, std::chrono::minutes(1), clock, {}));
  if (output.succeeded) return {};
  return fail(
      fmt::format("{} failed: {}", command.program.filename().string(), core::printable(core::trim(output.errors))));
}

}  // namespace azkctl::local::sandbox
