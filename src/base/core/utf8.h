// UTF-8, where a character is one code point. Nothing here checks that the text is valid.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace azkctl::core {

// Whether the byte belongs to the character that an earlier byte began.
constexpr bool continues_character(char byte) { return static_cast<unsigned char>(byte) >> 6U == 2; }

std::size_t count_characters(std::string_view text);

// The text must not be empty.
char32_t first_character(std::string_view text);
void append_character(std::string& text, char32_t code);

// The first character of valid UTF-8 that is not ASCII.
std::optional<char32_t> first_non_ascii(std::string_view text);

}  // namespace azkctl::core
