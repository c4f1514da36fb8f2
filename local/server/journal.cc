#include "local/server/journal.h"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "base/core/text.h"

namespace azkctl::local::server {

Result<LineFile> LineFile::open(const std::filesystem::path& path) {
  core::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file) return core::fail_with_errno("write", path);
  return LineFile(path, std::move(file));
}

Result<> LineFile::append(const Json& line) const {
  const std::string text = core::dump(line) + "\n";
  if (::write(file_.get(), text.data(), text.size()) != std::ssize(text)) return core::fail_with_errno("write", path_);
  return {};
}

Result<core::Document> read_journal(const std::filesystem::path& path) {
  Json state = Json::object();
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return state;
  const std::string text = TRY(core::read_file(path, std::size_t{4} << 30U));
  std::vector<std::string_view> lines = core::split(text, '\n');
  lines.pop_back();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Json changes = core::parse_json(lines[i]).value_or(nullptr);
    if (!changes.is_object()) {
      return fail(fmt::format("line {} of {} is damaged", i + 1, path.string()),
                  fmt::format("to start with an empty local cloud, delete {}", path.parent_path().string()));
    }
    state.update(changes);
  }
  std::erase_if(state.get_ref<Json::object_t&>(), [](const auto& record) { return record.second.is_null(); });
  return state;
}

}  // namespace azkctl::local::server
