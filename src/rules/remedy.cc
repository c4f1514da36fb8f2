#include "rules/remedy.h"

#include <fmt/format.h>

namespace azkctl::rules {
namespace {

constexpr std::string_view use_verb = "use ";

std::string_view key_in(std::string_view path) { return path.substr(path.rfind('.') + 1); }

std::string_view without_verb(std::string_view words) {
  return words.starts_with(use_verb) ? words.substr(use_verb.size()) : words;
}

}  // namespace

Remedy use(const std::string& path, const std::string& value, const std::string& remark) {
  std::string words(use_verb);
  if (!path.ends_with(']')) words.append(key_in(path)).append(": ");
  words += remark.empty() ? value : fmt::format("{} ({})", value, remark);
  return {.words = words, .fix = {{.path = path, .value = value}}};
}

Remedy drop(const std::string& path) {
  return {.words = fmt::format("remove {}", path.ends_with(']') ? "this item" : key_in(path)), .fix = {{.path = path}}};
}

Remedy both(Remedy first, const Remedy& second) {
  if (first.words.empty() || second.words.empty()) return first;
  first.words += fmt::format(" and {}", first.words.starts_with(use_verb) ? without_verb(second.words) : second.words);
  first.fix.append_range(second.fix);
  return first;
}

std::string help_from(std::span<const Remedy> remedies) {
  std::string help;
  bool after_use = false;
  for (const Remedy& remedy : remedies) {
    if (remedy.words.empty()) continue;
    help.append(help.empty() ? "" : ", or ").append(after_use ? without_verb(remedy.words) : remedy.words);
    after_use = remedy.words.starts_with(use_verb);
  }
  return help;
}

}  // namespace azkctl::rules
