// A finding about a user's file, as data. `report` renders it.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace azkctl::core {

// A stretch of one line. Lines and columns count characters from 1; line 0 means "nowhere in the text".
struct Position {
  int line = 0;
  int column = 0;
  int length = 0;
  int layer = 0;  // Where several files are laid over each other, which of them: 0 is the first.

  bool operator==(const Position&) const = default;
  std::strong_ordering operator<=>(const Position& other) const {
    return std::tie(layer, line, column, length) <=> std::tie(other.layer, other.line, other.column, other.length);
  }
};

enum class Severity { Error, Warning, Note };

struct Edit {
  std::string path;
  std::optional<std::string> value;  // As YAML. None: remove what is there.
};

// Edits to the file that together remove a finding.
using Fix = std::vector<Edit>;

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string rule;  // A stable id, as `unknown-key`.
  std::string file;
  Position position;
  std::string path;  // As `spec.nodePools[1].osDisk.sizeGiB`.
  std::string message;
  std::string note;        // The facts or arithmetic behind the message.
  std::string help;        // What to write instead.
  std::vector<Fix> fixes;  // The help's values, for programs. Any one of them will do.
  std::string cluster;     // Its name, in a file that has several.
};

inline bool has_errors(std::span<const Diagnostic> diagnostics) {
  return std::ranges::contains(diagnostics, Severity::Error, &Diagnostic::severity);
}

}  // namespace azkctl::core
