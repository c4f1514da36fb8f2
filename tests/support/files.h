// The files that unit tests read and write: golden files, scratch folders, and the material in ../shared.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <gtest/gtest.h>

#include "base/core/file.h"

namespace azkctl::support {

// `path` is from the top of the checkout. AZKCTL_UPDATE_GOLDEN=1 rewrites the file instead.
inline void expect_golden(const std::string& path, const std::string& text) {
  const std::filesystem::path file = std::filesystem::path(AZKCTL_SOURCE_DIR) / path;
  if (std::getenv("AZKCTL_UPDATE_GOLDEN") != nullptr) {
    std::filesystem::remove(file);
    ASSERT_TRUE(core::create_file(file, text));
  }
  EXPECT_EQ(core::read_file(file).value_or("(no such file)"), text) << "AZKCTL_UPDATE_GOLDEN=1 rewrites " << path;
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = testing::TempDir() + "azkctl-XXXXXX";
    path_ = ::mkdtemp(pattern.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view content) const {
    EXPECT_TRUE(core::replace_file(path_ / name, content));
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

// For tests of other people's material, which is no part of the project. Without it they skip, but fail in CI.
class WithShared : public testing::Test {
 protected:
  static std::filesystem::path shared() { return std::filesystem::path(AZKCTL_SOURCE_DIR) / ".." / "shared"; }

  void SetUp() override {
    if (std::filesystem::is_directory(shared())) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "../shared is missing";
    GTEST_SKIP() << "needs ../shared";
  }
};

}  // namespace azkctl::support
