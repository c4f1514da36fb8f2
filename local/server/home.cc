#include "local/server/home.h"

#include <system_error>

#include <fmt/format.h>

#include "base/core/file.h"
#include "base/core/text.h"

namespace azkctl::local::server {
namespace {

constexpr std::int64_t state_format = 1;

}  // namespace

std::unexpected<Error> not_up() { return fail("the local cloud is not up", "start it with `azkctl local up`"); }

Result<> check_format(const Home& home) {
  std::error_code ignored;
  if (!std::filesystem::exists(home.folder / "format", ignored)) return {};
  const std::string text = TRY(core::read_file(home.folder / "format"));
  const auto format = core::parse_integer(core::trim(text));
  if (format == state_format) return {};
  return fail(
      format > state_format
          ? fmt::format("the state in {} has format {}, which is newer than the format {} that this azkctl reads",
                        home.folder.string(), *format, state_format)
          : fmt::format("the state in {} has an unknown format", home.folder.string()),
      "use the azkctl release that wrote this state, or set AZKCTL_HOME to another folder");
}

Result<> make_home(const Home& home) {
  std::error_code problem;
  std::filesystem::create_directories(home.folder, problem);
  if (!problem) std::filesystem::permissions(home.folder, std::filesystem::perms::owner_all, problem);
  if (problem) {
    return fail(fmt::format("cannot make {}: {}", home.folder.string(), problem.message()),
                "set AZKCTL_HOME to a folder that you can write to");
  }
  return core::replace_file(home.folder / "format", fmt::format("{}\n", state_format));
}

}  // namespace azkctl::local::server
