#include "convert/in_place/lines.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "rules/rule_book.h"

namespace azkctl::convert {
namespace {

// The comma-separated rule ids after `azkctl:waive`. What follows them is the user's reason. A line without those words
// has none, and a line with nothing after them has one empty id.
std::vector<std::string_view> waived_in(std::string_view line) {
  const std::size_t mark = line.find("azkctl:");
  const std::string_view rest = mark == std::string_view::npos ? "" : core::trim(line.substr(line.find(':', mark) + 1));
  if (!rest.starts_with("waive")) return {};
  std::vector<std::string_view> ids;
  for (std::string_view piece : core::split(rest.substr(std::string_view("waive").size()), ',')) {
    piece.remove_prefix(std::min(piece.find_first_not_of(" \t:="), piece.size()));
    const std::string_view word = piece.substr(0, piece.find_first_of(" \t\r:;*\""));
    const bool starts_reason = core::trim(piece) != word;
    if (ids.empty() || !starts_reason || word.contains('-') || rules::find_rule(word) != nullptr) ids.push_back(word);
    if (starts_reason) break;
  }
  return ids;
}

bool is_only_a_comment(std::string_view line) {
  return std::ranges::any_of(config::words("#", "//", "/*"),
                             [&](std::string_view sign) { return core::trim(line).starts_with(sign); });
}

}  // namespace

Lines::Lines(const Configuration& configuration) {
  for (const Instance& instance : configuration.instances) {
    add(instance.place.span);
    for (const Place& call : instance.calls) add(call.span);
    for (const Place& place : instance.places | std::views::values) add(place.span);
    add(instance.written);
  }
  for (const UndeclaredValue& each : configuration.undeclared) add(each.span);
  for (int layer = 0; Text& text : texts_ | std::views::values) {
    text.layer = ++layer;
    read_lines(text);
  }
}

void Lines::add(const hcl::Span& span) {
  if (span.file && !texts_.contains(span.file->name)) texts_.emplace(span.file->name, Text{span.file});
}

void Lines::add(const hcl::Value& value) {
  add(value.origin);
  for (const hcl::Value& item : value.items()) add(item);
  for (const hcl::Value& item : value.entries() | std::views::values) add(item);
}

void Lines::read_lines(Text& text) {
  const std::string_view whole = text.file->text;
  const auto offset_of = [&](std::string_view part) { return static_cast<std::uint32_t>(part.data() - whole.data()); };
  std::vector<Waiver> waiting;
  for (const std::string_view line : core::split(whole, '\n')) {
    text.line_starts.push_back(offset_of(line));
    for (const std::string_view rule : waived_in(line)) {
      const std::uint32_t start = offset_of(rule);
      waiting.push_back({std::string(rule), {text.file, start, start + static_cast<std::uint32_t>(rule.size())}});
    }
    if (is_only_a_comment(line)) continue;
    for (Waiver& each : std::exchange(waiting, {})) text.waivers.emplace(text.line_starts.size(), std::move(each));
  }
}

std::vector<config::Layer> Lines::layers() const {
  std::vector<config::Layer> all;
  all.reserve(texts_.size());
  for (const auto& [name, text] : texts_) all.push_back({name, text.file->text});
  return all;
}

core::Position Lines::position_of(const hcl::Span& span) const {
  const auto found = span.file ? texts_.find(span.file->name) : texts_.end();
  if (found == texts_.end()) return {};
  const Text& text = found->second;
  const std::string_view whole = text.file->text;
  const auto next = std::ranges::upper_bound(text.line_starts, span.start);
  const std::size_t start = *std::prev(next);
  const std::string_view marked = whole.substr(span.start, span.end - span.start);
  return {.line = static_cast<int>(next - text.line_starts.begin()),
          .column = static_cast<int>(core::count_characters(whole.substr(start, span.start - start))) + 1,
          .length = static_cast<int>(core::count_characters(marked.substr(0, marked.find_first_of("\r\n")))),
          .layer = text.layer};
}

bool Lines::has_waivers() const {
  return std::ranges::any_of(texts_ | std::views::values, [](const Text& text) { return !text.waivers.empty(); });
}

bool Lines::waives(const hcl::Span& span, std::string_view rule) const {
  const auto found = span.file ? texts_.find(span.file->name) : texts_.end();
  if (found == texts_.end() || found->second.waivers.empty()) return false;
  const auto [first, last] = found->second.waivers.equal_range(position_of(span).line);
  return std::any_of(first, last, [&](const auto& each) { return core::equals_ignoring_case(each.second.rule, rule); });
}

std::vector<core::Diagnostic> Lines::check_waivers() const {
  std::vector<core::Diagnostic> findings;
  for (const auto& [name, text] : texts_) {
    for (const auto& [rule, span] : text.waivers | std::views::values) {
      if (rules::find_rule(rule) != nullptr || findings.size() == config::most_items) continue;
      const std::optional<std::string> meant = rules::nearest_rule(rule);
      findings.push_back({.severity = core::Severity::Warning,
                          .rule = "waiver",
                          .file = name,
                          .position = position_of(span),
                          .message = rule.empty() ? "this comment names no rule to waive"
                                                  : fmt::format("there is no rule '{}' to waive", rule),
                          .help = meant ? "use " + *meant : "`azkctl explain` lists the rules"});
    }
  }
  return findings;
}

std::vector<core::Diagnostic> Lines::check_undeclared(const std::vector<UndeclaredValue>& undeclared) const {
  std::vector<core::Diagnostic> findings;
  for (const auto& [span, name, meant] : undeclared) {
    if (!span.file || waives(span, "unknown-variable")) continue;
    // The line is not quoted, as nothing says whether the value is a secret.
    findings.push_back(
        {.severity = core::Severity::Warning,
         .rule = "unknown-variable",
         .file = span.file->name,
         .position = {.line = position_of(span).line, .column = 1, .layer = static_cast<int>(texts_.size()) + 1},
         .message = fmt::format("there is no variable '{}', so this value is not used", name),
         .help = fmt::format("did you mean '{}'?", meant)});
  }
  return findings;
}

}  // namespace azkctl::convert
