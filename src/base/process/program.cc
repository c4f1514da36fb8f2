#include "base/process/program.h"

#include <system_error>

#include <unistd.h>

#include "base/core/text.h"

namespace azkctl::process {

std::filesystem::path own_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::vector<std::filesystem::path> search_folders(std::string_view path) {
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : core::split(path, ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

std::optional<std::filesystem::path> find_program(std::string_view name,
                                                  std::span<const std::filesystem::path> folders) {
  for (const std::filesystem::path& folder : folders) {
    std::filesystem::path file = folder / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

// A build has its programs in the folder that holds lib/. An installation has them one deeper, as a build has its
// tests.
std::filesystem::path module_path(std::string_view name) {
  const std::filesystem::path module = std::filesystem::path("lib/azkctl") / name;
  const std::filesystem::path folder = own_path().parent_path();
  std::error_code ignored;
  return std::filesystem::exists(folder / module, ignored) ? folder / module : folder.parent_path() / module;
}

}  // namespace azkctl::process
