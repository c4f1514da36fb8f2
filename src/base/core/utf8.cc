#include "base/core/utf8.h"

#include <algorithm>
#include <bit>

namespace azkctl::core {

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

char32_t first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<unsigned>(std::countl_one(lead));
  if (length == 0) return lead;
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) code = code << 6U | (byte & 0x3FU);
  return code;
}

void append_character(std::string& text, char32_t code) {
  const unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = following == 0 ? 0 : 0xFF80U >> following;
  text += static_cast<char>(lead | code >> (6 * following));
  for (unsigned i = following; i > 0; --i) text += static_cast<char>(0x80U | (code >> (6 * (i - 1)) & 0x3FU));
}

std::optional<char32_t> first_non_ascii(std::string_view text) {
  const auto* const lead = std::ranges::find_if(text, [](unsigned char byte) { return byte >= 0x80; });
  if (lead == text.end()) return std::nullopt;
  return first_character({lead, text.end()});
}

}  // namespace azkctl::core
