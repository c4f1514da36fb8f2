// Emphasis, tables and durations in text for people.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/clock.h"

namespace azkctl::report {

enum class Tone { Strong, Faint, Good, Caution, Bad, Info };

struct Style {
  bool colour = false;

  std::string operator()(Tone tone, std::string_view text) const;
};

// As "note: TEXT", with the label in that tone and the text made printable.
std::string labelled_line(Tone tone, std::string_view label, std::string_view text, const Style& style);

// Columns as wide as their widest cell. The first row is the heading.
std::string table(const std::vector<std::vector<std::string>>& rows, const Style& style);

// With commas, or if there are over six, five of them "and 15 more".
std::string some_of(std::span<const std::string> names);

// "4s", "5m03s", "1h12m".
std::string brief(core::Duration duration);

}  // namespace azkctl::report
