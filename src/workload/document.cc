#include "workload/document.h"

#include "core/text.h"
#include "yaml/parse.h"

namespace azkctl::workload {
namespace {

// Makes a stream of JSON objects, as jq writes one, a stream of YAML documents. Lines keep their numbers.
std::string with_document_marks(std::string_view text) {
  std::string marked;
  int depth = 0;
  bool in_text = false;
  bool escaped = false;
  for (const char letter : text) {
    if (in_text) {
      in_text = escaped || letter != '"';
      escaped = !escaped && letter == '\\';
    } else if (letter == '"') {
      in_text = true;
    } else if (letter == '}') {
      --depth;
    } else if (letter == '{' && depth++ == 0 && !marked.empty()) {
      marked += marked.ends_with('\n') ? "--- " : "\n--- ";
    }
    marked += letter;
  }
  return marked;
}

}  // namespace

std::vector<Document> parse_documents(std::string_view text, const std::string& file,
                                      std::vector<core::Diagnostic>& findings) {
  constexpr std::size_t times = 10;
  std::vector<core::Diagnostic> repeats;
  auto roots = yaml::parse(text, file, {times, &repeats});
  if (!roots && roots.error().rule == "yaml-syntax" && core::trim(text).starts_with('{')) {
    repeats.clear();
    roots = yaml::parse(with_document_marks(text), file, {times, &repeats});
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
