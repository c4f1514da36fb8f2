// libyaml's complaints, put in terms of what the writer did.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/core/diagnostic.h"

namespace azkctl::yaml {

struct SyntaxError {
  std::string_view problem;  // As "did not find expected key".
  core::Position position;
  std::string_view context;  // As "while parsing a block mapping".
  core::Position context_position;
};

core::Diagnostic explain_syntax_error(std::string_view text, const SyntaxError& error);

// For invalid UTF-8 and control characters libyaml gives only an offset.
core::Diagnostic explain_bad_byte(std::string_view text, std::size_t offset);

}  // namespace azkctl::yaml
