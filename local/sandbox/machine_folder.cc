#include "local/sandbox/machine_folder.h"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/clock.h"
#include "base/core/file.h"
#include "base/core/json.h"
#include "base/pki/digest.h"
#include "local/azure/resource_id.h"
#include "local/sandbox/tools.h"

namespace azkctl::local::sandbox {
namespace {

constexpr std::string_view enter_script =
#include "local/sandbox/enter.sh.inc"
    ;

}  // namespace

Json MachineFolder::read_record() const {
  return core::parse_json(core::read_file(record()).value_or("")).value_or(nullptr);
}

bool MachineFolder::is_switched_off() const { return path_exists(switched_off()); }
bool MachineFolder::has_power() const { return path_exists(path / "pid"); }
bool MachineFolder::has_booted() const { return has_power() && path_exists(path / "state/booted"); }

// Two clouds may have machines with one uid.
std::string MachineFolder::cgroup() const {
  std::error_code ignored;
  return "azkctl-" + pki::hex(pki::sha256(std::filesystem::weakly_canonical(path, ignored).string())).substr(0, 16);
}

process::Command MachineFolder::enter(std::vector<std::string> argv) const {
  argv.insert(argv.begin(), cgroup());
  process::Command command = script(enter_script, std::move(argv));
  command.folder = path;
  return command;
}

std::vector<MachineFolder> machine_folders(const std::filesystem::path& sandboxes) {
  std::vector<MachineFolder> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(sandboxes / "machines", ignored)) {
    folders.emplace_back(entry.path());
  }
  return folders;
}

Result<MachineFolder> find_machine(const std::filesystem::path& sandboxes, std::string_view name) {
  std::vector<MachineFolder> found;
  std::vector<std::string> known;
  for (const MachineFolder& folder : machine_folders(sandboxes)) {
    const Json record = folder.read_record();
    const azure::ResourceId id = azure::parse_id(core::text_at(record, "/id"));
    const std::string host = core::text_at(record, "/computerName");
    if (host.empty()) continue;
    known.push_back(id.group + "/" + host);
    const auto is_meant = [&](const std::string& each) { return core::equals_ignoring_case(each, name); };
    if (std::ranges::any_of(std::vector{id.text, id.name, host, known.back(), id.group + "/" + id.name}, is_meant)) {
      found.push_back(folder);
    }
  }
  if (found.size() == 1) return found[0];
  std::ranges::sort(known);
  return fail(fmt::format("{} sandbox is named '{}'", found.empty() ? "no" : "more than one", core::printable(name)),
              known.empty() ? "`azkctl local status` shows whether machines run as sandboxes"
                            : "use one of " + core::join(known, ", "));
}

Result<> switch_machine(const MachineFolder& folder, bool on) {
  std::error_code ignored;
  if (on) std::filesystem::remove(folder.switched_off(), ignored);
  if (!on) TRY(core::replace_file(folder.switched_off(), ""));
  core::SystemClock clock;
  const core::Time deadline = clock.now() + std::chrono::minutes(5);
  while (on ? !folder.has_booted() : folder.has_power()) {
    if (clock.now() > deadline || !clock.sleep_for(std::chrono::milliseconds(50), {})) {
      return fail(fmt::format("the machine did not {} in time", on ? "boot" : "stop"),
                  "see " + folder.console().string());
    }
  }
  return {};
}

}  // namespace azkctl::local::sandbox
