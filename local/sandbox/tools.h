// The host's programs that sandboxes need.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/process/child.h"

namespace azkctl::local::sandbox {

// False too if the path cannot be examined.
bool path_exists(const std::filesystem::path& path);

// Names every one that is missing, and the Debian packages that have them.
Result<> require_tools(std::initializer_list<std::string_view> names);

// A system program, with the PATH on which it was found.
process::Command tool(std::string_view name, std::vector<std::string> arguments);

// One of our scripts, given as its text.
process::Command script(std::string_view text, std::vector<std::string> arguments);

// Runs a command that takes a moment. A failure quotes its errors.
Result<> run_briefly(const process::Command& command, std::string_view input = {});

}  // namespace azkctl::local::sandbox
