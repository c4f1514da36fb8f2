// The folder in which the local cloud keeps its state.
#pragma once

#include <filesystem>

#include "base/core/result.h"

namespace azkctl::local::server {

struct Home {
  std::filesystem::path folder;

  std::filesystem::path authority() const { return folder / "ca.crt"; }
  std::filesystem::path journal() const { return folder / "journal.jsonl"; }
  std::filesystem::path clusters() const { return folder / "clusters"; }
  std::filesystem::path sandboxes() const { return folder / "sandboxes"; }
  std::filesystem::path daemon_log() const { return folder / "daemon.log"; }

  // {"pid", "url", "charts", "flags", "sandboxes", "whyRecords"}, written once the daemon serves. It counts only while
  // that process holds the daemon's lock.
  std::filesystem::path daemon_info() const { return folder / "daemon.json"; }

  std::filesystem::path command_lock() const { return folder / "command.lock"; }   // `up` and `down` take turns.
  std::filesystem::path daemon_lock() const { return folder / "daemon.lock"; }     // Tells the daemon's process id.
  std::filesystem::path processes_lock() const { return folder / "family.lock"; }  // Held by it and its children.
};

// The failure of a command that needs a running daemon.
std::unexpected<Error> not_up();

// Refuses state in another format than this program's. A folder that does not exist is fine.
Result<> check_format(const Home& home);

// Makes the folder, for its owner alone, if it is not there.
Result<> make_home(const Home& home);

}  // namespace azkctl::local::server
