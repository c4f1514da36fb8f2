// A machine's folder: its root disk, and the files through which the daemon and the user's commands meet.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "base/process/child.h"

namespace azkctl::local::sandbox {

struct MachineFolder {
  std::filesystem::path path;  // Named after the machine's uid.

  std::filesystem::path record() const { return path / "machine.json"; }  // {"id", "computerName", "address"}
  std::filesystem::path console() const { return path / "console.log"; }
  std::filesystem::path switched_off() const { return path / "off"; }  // While it exists the machine stays off.

  Json read_record() const;  // Null if there is none yet.

  bool is_switched_off() const;
  bool has_power() const;
  bool has_booted() const;

  std::string cgroup() const;

  // The command that runs a program as root in the machine.
  process::Command enter(std::vector<std::string> argv) const;
};

std::vector<MachineFolder> machine_folders(const std::filesystem::path& sandboxes);

// By the machine's name, host name, GROUP/NAME or id, in any letter case.
Result<MachineFolder> find_machine(const std::filesystem::path& sandboxes, std::string_view name);

// Cuts a machine's power or gives it back, and returns once the daemon has done so.
Result<> switch_machine(const MachineFolder& folder, bool on);

}  // namespace azkctl::local::sandbox
