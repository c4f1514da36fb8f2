// The user's own files: where a span lies in them, and the comments that waive rules.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "config/decode.h"
#include "convert/terraform/configuration.h"

namespace azkctl::convert {

class Lines {
 public:
  // Gathers the files in which the configuration's resources and their values are written.
  explicit Lines(const Configuration& configuration);

  // For `config::File::overlays`. A position's layer is its file's number in this list, from 1.
  std::vector<config::Layer> layers() const;

  // Line 0 if the span is in none of them.
  core::Position position_of(const hcl::Span& span) const;

  bool has_waivers() const;

  // Whether `# azkctl:waive RULE` is on the span's first line, or alone on a line just above.
  bool waives(const hcl::Span& span, std::string_view rule) const;

  // A warning for each such comment that names no rule.
  std::vector<core::Diagnostic> check_waivers() const;

  std::vector<core::Diagnostic> check_undeclared(const std::vector<UndeclaredValue>& undeclared) const;

 private:
  struct Waiver {
    std::string rule;
    hcl::Span span;
  };
  struct Text {
    std::shared_ptr<const hcl::SourceFile> file;
    int layer = 0;
    std::vector<std::size_t> line_starts;
    std::multimap<int, Waiver> waivers;  // By the line that they are for.
  };

  void add(const hcl::Span& span);
  void add(const hcl::Value& value);
  static void read_lines(Text& text);

  std::map<std::string, Text, std::less<>> texts_;
};

}  // namespace azkctl::convert
