#include "base/secrets/quoted_line.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <ranges>
#include <vector>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "base/secrets/detection.h"

namespace azkctl::secrets {
namespace {

// Of a longer line, a diagnostic shows nothing.
constexpr std::size_t longest_line = 10'000;

// So that a file with thousands of findings is not read as many times. Beyond them, a line counts as secret.
constexpr std::size_t most_lines_back = 500;

// Also for misspellings of `values` and `body`.
bool hides_its_value(std::string_view key) {
  static const std::array<std::string, 2> long_keys{"values", "body"};
  constexpr auto keys =
      std::to_array<std::string_view>({"arm", "value", "env", "args", "command", "data", "stringData", "binaryData"});
  return std::ranges::contains(keys, key) || is_secret_name(key) || core::nearest(key, long_keys).has_value();
}

struct Piece {
  enum class Kind { Sign, Key, Value } kind = Kind::Sign;
  std::string_view text;
  bool is_hcl = false;  // A key before an equals sign.

  std::string_view bare() const {
    return text.starts_with('"') || text.starts_with('\'') ? text.substr(1, text.size() - 2) : core::trim(text);
  }

  bool hides_value() const { return kind == Kind::Key && (is_hcl ? is_secret_name(bare()) : hides_its_value(bare())); }
};

std::size_t end_of_scalar(std::string_view line, std::size_t start, bool in_brackets) {
  if (const char quote = line[start]; quote == '"' || quote == '\'') {
    std::size_t end = start + 1;
    for (; end < line.size() && line[end] != quote; ++end) end += quote == '"' && line[end] == '\\' ? 1 : 0;
    return std::min(end + 1, line.size());
  }
  for (std::size_t end = start + 1; end < line.size(); ++end) {
    const bool ends_a_key =
        line[end] == ':' && (end + 1 == line.size() || std::string_view(" \t\r{[").contains(line[end + 1]));
    if (ends_a_key || line.substr(end).starts_with(" = ") ||
        (in_brackets && std::string_view(",]}").contains(line[end]) && !line.substr(start, end - start).contains("${")))
      return end;
  }
  return line.size();
}

std::vector<Piece> pieces_of(std::string_view line) {
  std::vector<Piece> pieces;
  int depth = 0;
  bool awaits_value = false;  // Then a colon is a part of that.
  for (std::size_t at = 0; at < line.size(); at += pieces.back().text.size()) {
    if (std::string_view(" \t\r:,{}[]").contains(line[at]) || line.substr(at).starts_with("- ") ||
        line.substr(at).starts_with("= ")) {
      if (std::string_view("{[,").contains(line[at])) awaits_value = false;
      depth += std::string_view("{[").contains(line[at]) ? 1 : 0;
      pieces.push_back({Piece::Kind::Sign, line.substr(at, 1)});
      continue;
    }
    const std::size_t end = end_of_scalar(line, at, depth > 0);
    const bool is_hcl = core::trim(line.substr(end)).starts_with("= ");
    const bool is_key = !awaits_value && (is_hcl || line.substr(end).starts_with(':'));
    pieces.push_back({is_key ? Piece::Kind::Key : Piece::Kind::Value, line.substr(at, end - at), is_hcl});
    awaits_value = awaits_value || is_key;
  }
  return pieces;
}

// The dash of a list's item may stand as far left as its key.
std::size_t indentation_of(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first != std::string_view::npos && line[first] == '-' ? first + 1 : first;
}

bool leaves_a_bracket_open(std::string_view line) {
  return std::ranges::count(line, '{') + std::ranges::count(line, '[') >
         std::ranges::count(line, '}') + std::ranges::count(line, ']');
}

enum class Visibility { Open, Hidden, HiddenText };

Visibility visibility_of(std::span<const std::string_view> lines) {
  std::size_t indentation = indentation_of(lines.back());
  bool is_text = false;
  for (const std::string_view line :
       lines | std::views::reverse | std::views::drop(1) | std::views::take(most_lines_back)) {
    if (indentation == 0) return Visibility::Open;
    if (indentation_of(line) >= indentation || core::trim(line).empty() || core::trim(line).starts_with('#')) continue;
    const std::vector<Piece> pieces = pieces_of(line.substr(0, longest_line));
    // A key beside the dash holds only what is indented beyond that key.
    const bool is_its_sibling = line[indentation_of(line) - (indentation_of(line) > 0 ? 1 : 0)] == '-' &&
                                indentation == indentation_of(line) + 1 && !leaves_a_bracket_open(line);
    indentation = indentation_of(line);
    if (is_its_sibling) continue;
    is_text =
        is_text || (pieces.back().kind == Piece::Kind::Value && std::string_view("|>").contains(pieces.back().text[0]));
    if (std::ranges::any_of(pieces, &Piece::hides_value)) return is_text ? Visibility::HiddenText : Visibility::Hidden;
  }
  return indentation > 0 && lines.size() > most_lines_back ? Visibility::Hidden : Visibility::Open;
}

// A `${NAME}` or `$id(NAME)` stays readable.
std::string as_stars(std::string_view text) {
  std::string stars;
  bool in_placeholder = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const std::string_view rest = text.substr(at);
    in_placeholder = (in_placeholder && byte != '}' && byte != ')') || (rest.starts_with("${") && rest.contains('}')) ||
                     rest.starts_with("$id(");
    if (in_placeholder || (byte < 0x80 && std::isalnum(byte) == 0)) {
      stars += text[at];
    } else if (!core::continues_character(text[at])) {
      stars += '*';
    }
  }
  return stars;
}

}  // namespace

std::string quoted_line(std::span<const std::string_view> lines) {
  const std::string_view line = lines.back().substr(0, longest_line);
  const Visibility visibility = visibility_of(lines);
  if (visibility == Visibility::HiddenText) return as_stars(line);
  std::string result;
  int depth = 0;
  std::optional<int> hidden_from = visibility == Visibility::Hidden ? std::optional(-1) : std::nullopt;
  for (const Piece& piece : pieces_of(line)) {
    if (piece.kind == Piece::Kind::Sign) {
      depth += piece.text == "{" || piece.text == "[" ? 1 : piece.text == "}" || piece.text == "]" ? -1 : 0;
      if (hidden_from > 0 && (depth < hidden_from || (depth == hidden_from && piece.text == ","))) hidden_from.reset();
    }
    const bool is_hidden =
        piece.kind == Piece::Kind::Value && (hidden_from || without_secret_shapes(piece.text) != piece.text);
    result += is_hidden ? as_stars(piece.text) : std::string(piece.text);
    if (!hidden_from && piece.hides_value()) hidden_from = depth;
  }
  return result;
}

}  // namespace azkctl::secrets
