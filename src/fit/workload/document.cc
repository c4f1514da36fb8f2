#include "fit/workload/document.h"

#include <charconv>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/yaml/parse.h"

namespace azkctl::workload {
namespace {

// YAML has one escape where JSON has a surrogate pair. Empty unless the text starts with such a pair.
std::string joined_pair(std::string_view text) {
  const auto half = [&](std::size_t start, unsigned first) {
    unsigned code = 0;
    if (text.size() >= start + 6 && text.substr(start, 2) == "\\u")
      std::from_chars(&text[start + 2], &text[start + 5] + 1, code, 16);
    return code - first;
  };
  const unsigned high = half(0, 0xD800);
  const unsigned low = half(6, 0xDC00);
  return high < 0x400 && low < 0x400 ? fmt::format("\\U{:08X}", 0x10000 + (high << 10U) + low) : "";
}

// Rewrites the parts of JSON that YAML lacks: surrogate pairs, and objects in a row, as jq writes them. Lines keep
// their numbers.
std::string json_as_yaml(std::string_view text) {
  constexpr std::size_t pair_length = 12;
  std::string yaml;
  int depth = 0;
  bool in_text = false;
  while (!text.empty()) {
    const bool escapes = in_text && text.front() == '\\';
    const std::string pair = escapes ? joined_pair(text) : "";
    const std::string_view piece = text.substr(0, !pair.empty() ? pair_length : escapes ? 2 : 1);
    if (piece == "\"") in_text = !in_text;
    if (!in_text && piece == "}") --depth;
    if (!in_text && piece == "{" && depth++ == 0 && !yaml.empty()) yaml += yaml.ends_with('\n') ? "--- " : "\n--- ";
    yaml += pair.empty() ? piece : pair;
    text.remove_prefix(piece.size());
  }
  return yaml;
}

}  // namespace

std::vector<Document> parse_documents(std::string_view text, const std::string& file,
                                      std::vector<core::Diagnostic>& findings) {
  constexpr std::size_t times = 10;
  std::vector<core::Diagnostic> repeats;
  auto roots = yaml::parse(text, file, {times, &repeats});
  if (!roots && roots.error().rule == "yaml-syntax" && core::trim(text).starts_with('{')) {
    repeats.clear();
    roots = yaml::parse(json_as_yaml(text), file, {times, &repeats});
  }
  if (!roots) {
    findings.push_back(std::move(roots).error());
    return {};
  }
  for (core::Diagnostic& repeat : repeats) {
    repeat.severity = core::Severity::Warning;
    repeat.rule = "given-twice";
    repeat.file = file;
    repeat.message += ", and the last value counts";
    findings.push_back(std::move(repeat));
  }
  std::vector<Document> documents;
  for (yaml::Node& root : *roots) documents.push_back({file, std::move(root)});
  return documents;
}

}  // namespace azkctl::workload
