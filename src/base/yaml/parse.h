// Text to trees.
#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml/node.h"

namespace azkctl::yaml {

// Far above real use, and low enough that a hostile file is refused within a second and 200 MiB.
inline constexpr int deepest_nesting = 100;
inline constexpr std::size_t most_nodes = 500'000;                // Aliases count as what they expand to,
inline constexpr std::size_t most_text = std::size_t{32} << 20U;  // in nodes and in bytes.

// For files that programs write.
struct ParseOptions {
  std::size_t times = 1;  // Of the limits on nodes and text.

  // If given, a key's last value wins, as in kubectl, and each repeat is reported here.
  std::vector<core::Diagnostic>* repeated_keys = nullptr;
};

// The documents of a UTF-8 text, leaving out empty ones. JSON is YAML too.
std::expected<std::vector<Node>, core::Diagnostic> parse(std::string_view text, const std::string& file,
                                                         ParseOptions options = {});

}  // namespace azkctl::yaml
