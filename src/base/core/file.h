// Reading and writing whole files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/core/result.h"

namespace azkctl::core {

// Owns a file descriptor. A negative one is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

inline constexpr std::size_t largest_file = std::size_t{16} << 20U;

// "cannot VERB PATH: " and the cause in errno.
std::unexpected<Error> fail_with_errno(std::string_view verb, const std::filesystem::path& path);

Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit = largest_file);
Result<std::string> read_to_end(int descriptor, const std::filesystem::path& name, std::size_t limit = largest_file);

// A reader sees the old content or the new, also after a crash. Makes missing folders, and writes through a
// symbolic link. The file is for its owner alone (mode 0600).
Result<> replace_file(const std::filesystem::path& path, std::string_view content);

// Fails if the file exists.
Result<> create_file(const std::filesystem::path& path, std::string_view content);

}  // namespace azkctl::core
