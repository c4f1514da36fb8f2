#include "report/style.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/utf8.h"

namespace azkctl::report {

std::string Style::operator()(Tone tone, std::string_view text) const {
  static constexpr auto codes = std::to_array<std::string_view>({"1", "2", "32", "1;33", "1;31", "1;36"});
  return colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(std::to_underlying(tone)), text)
                                 : std::string(text);
}

std::string labelled_line(Tone tone, std::string_view label, std::string_view text, const Style& style) {
  return fmt::format("{} {}\n", style(tone, fmt::format("{}:", label)), core::printable(text));
}

std::string table(const std::vector<std::vector<std::string>>& rows, const Style& style) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], core::count_characters(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += core::printable(row[i]).append(widths[i] - core::count_characters(row[i]) + 2, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    text += (text.empty() ? style(Tone::Strong, line) : line) + "\n";
  }
  return text;
}

std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t most = 6;
  if (names.size() <= most) return core::join(names, ", ");
  return fmt::format("{} and {} more", core::join(names.first(most - 1), ", "), names.size() - most + 1);
}

std::string brief(core::Duration duration) {
  const auto seconds = std::chrono::round<std::chrono::seconds>(duration).count();
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

}  // namespace azkctl::report
