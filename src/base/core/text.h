// Operations on text. Letter case is ASCII's, as in Azure's names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace azkctl::core {

std::string lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool contains_ignoring_case(std::string_view text, std::string_view part);

// Orders a map whose keys are Azure names, ids or HTTP headers.
struct LessIgnoringCase {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const;
};

std::string_view trim(std::string_view text);

// Keeps empty pieces: "a,,b" has three and "" has one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// A name's words in lower case, the same for "sshPublicKey" and "SSH_PUBLIC_KEY". Digits separate words.
std::vector<std::string> words_of(std::string_view name);

// The whole text as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);

// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

// "1 node", "3 nodes".
std::string counted(std::int64_t count, std::string_view noun);

// The text with its control characters made spaces, so that text from elsewhere cannot control a terminal.
std::string printable(std::string_view text);

}  // namespace azkctl::core
