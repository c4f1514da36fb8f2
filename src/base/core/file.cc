#include "base/core/file.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace azkctl::core {
namespace {

bool write_all(const Descriptor& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(file.get(), content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return ::fsync(file.get()) == 0;
}

// The file that a path names in the end, though it may not exist yet.
std::filesystem::path through_links(std::filesystem::path path) {
  constexpr int longest_chain = 40;
  std::error_code ignored;
  for (int i = 0; i < longest_chain && std::filesystem::is_symlink(path, ignored); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, ignored);
  }
  return path;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::unexpected<Error> fail_with_errno(std::string_view verb, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return fail(fmt::format("cannot {} {}: {}", verb, path.string(), cause));
}

Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail_with_errno("read", path);
  return read_to_end(file.get(), path, limit);
}

Result<std::string> read_to_end(int descriptor, const std::filesystem::path& name, std::size_t limit) {
  std::string content;
  std::array<char, 16384> buffer{};
  while (true) {
    const ssize_t got = ::read(descriptor, buffer.data(), buffer.size());
    if (got == 0) return content;
    if (got < 0 && errno != EINTR) return fail_with_errno("read", name);
    if (got > 0) content.append(buffer.data(), got);
    if (content.size() > limit)
      return fail(fmt::format("{} is larger than the limit of {} MiB", name.string(), limit >> 20U));
  }
}

Result<> replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path target = through_links(path);
  std::error_code ignored;  // If the folder cannot be made, making the file says why.
  std::filesystem::create_directories(target.parent_path(), ignored);

  std::string temporary = target.string() + ".XXXXXX";
  const Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return fail_with_errno("write", target);
  if (write_all(file, content) && ::rename(temporary.c_str(), target.c_str()) == 0) return {};
  auto failure = fail_with_errno("write", target);
  ::unlink(temporary.c_str());
  return failure;
}

Result<> create_file(const std::filesystem::path& path, std::string_view content) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file || !write_all(file, content)) return fail_with_errno("create", path);
  return {};
}

}  // namespace azkctl::core
