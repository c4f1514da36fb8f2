#include "config/source.h"

#include <fmt/format.h>

namespace azkctl::config {
namespace {

std::string_view parent_path(std::string_view path) {
  const auto last = path.find_last_of(".[");
  return path.substr(0, last == std::string_view::npos ? 0 : last);
}

}  // namespace

bool PathSet::covers(std::string_view path) const {
  if (paths_.empty()) return false;
  while (!path.empty() && !paths_.contains(path)) path = parent_path(path);
  return paths_.contains(path);
}

bool PathSet::touches(std::string_view path) const {
  const auto holds_one_after = [&](std::string_view separator) {
    const std::string start = std::string(path).append(path.empty() ? "" : separator);
    const auto next = paths_.lower_bound(start);
    return next != paths_.end() && next->starts_with(start);
  };
  return !paths_.empty() && (covers(path) || holds_one_after(".") || holds_one_after("["));
}

core::Diagnostic Source::diagnose(std::string rule, std::string path, std::string message, std::string help) const {
  core::Diagnostic finding =
      diagnose_in_our_words(std::move(rule), std::move(path), std::move(message), std::move(help));
  if (translation) translation->translate(finding);
  return finding;
}

core::Diagnostic Source::diagnose_in_our_words(std::string rule, std::string path, std::string message,
                                               std::string help) const {
  std::string_view written = path;
  while (!written.empty() && !is_written(written) && !is_patched(written)) written = parent_path(written);
  if (is_patched(written))
    return diagnose_in_our_words(std::move(rule), patched.find(written)->second, std::move(message), std::move(help));
  const auto found = positions.find(written);
  const core::Position position = found != positions.end() ? found->second : core::Position{};
  return {.rule = std::move(rule),
          .file = file_of(position),
          .position = position,
          .path = std::move(path),
          .message = std::move(message),
          .help = std::move(help),
          .cluster = cluster};
}

std::string item_path(std::string_view list, std::size_t index) { return fmt::format("{}[{}]", list, index); }

void sort_and_limit(std::vector<core::Diagnostic>& diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, &core::Diagnostic::position);
  if (diagnostics.size() <= most_findings) return;
  diagnostics.resize(most_findings + 1);
  core::Diagnostic& last = diagnostics.back();
  last = {.rule = "file-limit",
          .file = last.file,
          .position = last.position,
          .path = last.path,
          .message = fmt::format("checking stops here, at the limit of {} findings", most_findings)};
}

}  // namespace azkctl::config
