// Finding programs.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace azkctl::process {

// A program that a run may start.
struct Program {
  std::filesystem::path path;            // Empty if it is not installed.
  std::vector<std::string> environment;  // As NAME=VALUE.
};

// The running program's own file.
std::filesystem::path own_path();

// The path of one of the libraries that come with azkctl.
std::filesystem::path module_path(std::string_view name);

// The folders of a PATH. Empty and relative entries are left out: they would mean another folder for each caller.
std::vector<std::filesystem::path> search_folders(std::string_view path);

// The first executable file of that name.
std::optional<std::filesystem::path> find_program(std::string_view name,
                                                  std::span<const std::filesystem::path> folders);

}  // namespace azkctl::process
