// Where something is written.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace azkctl::hcl {

struct SourceFile {
  std::string name;
  std::string text;
};

// In bytes, as lines and columns are needed only for the few that are shown.
struct Span {
  std::shared_ptr<const SourceFile> file;  // Null: nowhere.
  std::uint32_t start = 0;
  std::uint32_t end = 0;
};

}  // namespace azkctl::hcl
