// A module of its own, so that only those who use a regular expression wait for RE2 to load.

#include <re2/re2.h>

#include "terraform/hcl/limits.h"
#include "terraform/hcl/pattern.h"

namespace azkctl::hcl {
namespace {

constexpr std::size_t longest_pattern = 16 << 10;

// A search may read all the rest of the text, however early its match ends.
constexpr std::size_t most_bytes_searched = std::size_t{2} << 30U;

// Terraform has Go's syntax, which also takes (?<name>, and lacks \C. That becomes an escape that neither has.
std::string in_re2s_syntax(re2::StringPiece rest) {
  static const RE2 token(R"((?s)(\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]])*\]|\(\?<|[^\\[(]+|.))");
  std::string pattern;
  for (std::string piece; RE2::Consume(&rest, token, &piece);)
    pattern += piece == "(?<" ? "(?P<" : piece == "\\C" ? "\\c" : piece;
  return pattern.append(rest.data(), rest.size());
}

Result<std::optional<Matches>> search_with_re2(std::string_view pattern, std::string_view text) {
  const auto too_much = exceed("the work of this regular expression");
  if (pattern.size() > longest_pattern) return too_much;
  const RE2 expression(in_re2s_syntax(pattern), RE2::Quiet);
  if (!expression.ok()) return std::nullopt;
  if (text.size() * expression.ProgramSize() > heaviest_value / 2) return too_much;
  Matches found{.names = std::vector<std::string>(expression.NumberOfCapturingGroups())};
  for (const auto& [number, name] : expression.CapturingGroupNames()) found.names[number - 1] = name;

  std::vector<re2::StringPiece> groups(found.names.size() + 1);
  const auto count = static_cast<int>(groups.size());
  std::size_t searched = 0;
  for (std::size_t start = 0; start <= text.size();) {
    searched += text.size() - start;
    if (searched > most_bytes_searched) return too_much;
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

}  // namespace

void azkctl_find_matches(std::string_view pattern, std::string_view text, Result<std::optional<Matches>>* found) {
  *found = search_with_re2(pattern, text);
}

}  // namespace azkctl::hcl
