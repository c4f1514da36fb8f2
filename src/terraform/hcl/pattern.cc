#include "terraform/hcl/pattern.h"

#include <re2/re2.h>

#include "terraform/hcl/limits.h"

namespace azkctl::hcl {

Result<std::optional<Matches>> find_matches(std::string_view pattern, std::string_view text) {
  const RE2 expression(std::string(pattern), RE2::Quiet);
  if (!expression.ok()) return std::nullopt;
  Matches found{.names = std::vector<std::string>(expression.NumberOfCapturingGroups())};
  for (const auto& [number, name] : expression.CapturingGroupNames()) found.names[number - 1] = name;

  std::vector<re2::StringPiece> groups(found.names.size() + 1);
  const auto count = static_cast<int>(groups.size());
  std::size_t work = 0;
  for (std::size_t start = 0; start <= text.size();) {
    // Each search may read all the rest.
    work += (text.size() - start + sizeof(Match)) * expression.ProgramSize();
    if (work > most_work / 8) return exceed("the work of this regular expression");
    if (!expression.Match(text, start, text.size(), RE2::UNANCHORED, groups.data(), count)) break;
    const auto end = static_cast<std::size_t>(groups[0].end() - text.data());
    // As in Go, an empty match counts neither right after another nor within a character.
    const bool follows_a_match = !found.all.empty() && found.all.back()[0]->end() == groups[0].end();
    const bool splits_a_character = end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80;
    start = groups[0].empty() ? end + 1 : end;
    if (follows_a_match || splits_a_character) continue;
    Match& match = found.all.emplace_back();
    for (const re2::StringPiece group : groups)
      match.push_back(group.data() == nullptr ? Match::value_type() : std::string_view(group.data(), group.size()));
  }
  return found;
}

}  // namespace azkctl::hcl
