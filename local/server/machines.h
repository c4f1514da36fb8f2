// The commands for virtual machines that run as sandboxes.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/core/json.h"
#include "local/sandbox/image.h"
#include "local/server/home.h"

namespace azkctl::local::server {

// Where this machine keeps what all of its clouds use.
struct Installation {
  std::vector<std::filesystem::path> program_folders;  // In which Kubernetes is looked for.
  std::filesystem::path other_kubernetes;              // The programs of a second minor, for upgrades. May be empty.
  std::filesystem::path images;                        // Empty if the environment names none.
  std::string system;                                  // What machines boot, if not the usual.
};

// The image to boot machines from, or why they can only be records.
Result<sandbox::Image> usable_image(const Installation& installation);

// Builds the image unless it is there, and returns what is to be printed. `proxies` are NAME=VALUE for apt.
Result<std::string> build_image(const Installation& installation, std::span<const std::string> proxies,
                                const std::function<void(const std::string&)>& on_progress);

// Becomes the command, as root in the machine. Returns only if it cannot.
Result<> exec_in(const Home& home, const std::string& machine, std::vector<std::string> command);

// Powers the machine off or on. The cloud's records go on showing it as running.
Result<std::string> switch_power(const Home& home, const std::string& machine, bool on);

// {"id", "computerName", "address", "running"} for each sandbox.
Json list_machines(const Home& home, bool cloud_is_up);

}  // namespace azkctl::local::server
