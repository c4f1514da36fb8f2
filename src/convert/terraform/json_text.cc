#include "convert/terraform/json_text.h"

#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::convert {
namespace {

// Of the quote that closes the string which opens at `at`.
std::size_t closing_quote(std::string_view text, std::size_t at) {
  for (++at; text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at;
}

// Removes the next key or value from the inside of an object or an array, and returns it.
std::string_view take_part(std::string_view& rest) {
  std::size_t end = 0;
  for (int depth = 0; end < rest.size() && (depth > 0 || (rest[end] != ',' && rest[end] != ':')); ++end) {
    const char c = rest[end];
    if (c == '"') end = closing_quote(rest, end);
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  const std::string_view part = core::trim(rest.substr(0, end));
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return part;
}

std::string_view inside_of(std::string_view text, char opening) {
  return text.starts_with(opening) ? core::trim(text.substr(1, text.size() - 2)) : std::string_view();
}

}  // namespace

std::optional<JsonText> JsonText::of(std::string_view text) {
  // The library takes a NUL for the end of the text.
  if (text.contains('\0') || !Json::accept(text)) return std::nullopt;
  return JsonText(core::trim(text));
}

JsonText JsonText::operator[](std::string_view key) const {
  for (std::string_view rest = inside_of(text_, '{'); !rest.empty();) {
    const std::string_view quoted = take_part(rest);
    const std::string_view value = take_part(rest);
    if (quoted.substr(1, quoted.size() - 2) == key) return JsonText(value);
  }
  return {};
}

Result<> JsonText::for_each(const std::function<Result<>(JsonText)>& visit) const {
  for (std::string_view rest = inside_of(text_, '['); !rest.empty();) TRY(visit(JsonText(take_part(rest))));
  return {};
}

std::size_t JsonText::count_values() const {
  std::size_t count = 1;
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '"') at = closing_quote(text_, at);
    if (text_[at] == ',' || text_[at] == '[' || text_[at] == '{') ++count;
  }
  return count;
}

}  // namespace azkctl::convert
