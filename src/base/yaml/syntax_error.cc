#include "base/yaml/syntax_error.h"

#include <fmt/format.h>

#include "base/core/utf8.h"

namespace azkctl::yaml {
namespace {

std::string_view line_at(std::string_view text, int line) {
  for (; line > 1; --line) {
    const auto end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

core::Diagnostic syntax(core::Position position, std::string message, std::string help = {}) {
  return {.rule = "yaml-syntax", .position = position, .message = std::move(message), .help = std::move(help)};
}

}  // namespace

core::Diagnostic explain_syntax_error(std::string_view text, const SyntaxError& error) {
  const std::string_view line = line_at(text, error.position.line);
  const std::string_view indent = line.substr(0, line.find_first_not_of(" \t-"));
  if (const auto tab = indent.find('\t'); tab != std::string_view::npos) {
    return syntax({error.position.line, static_cast<int>(tab) + 1, 1}, "a tab cannot indent YAML",
                  "indent with spaces");
  }
  if (line.starts_with("```")) return syntax(error.position, "this is a Markdown code fence", "remove both fences");
  // libyaml reports a no-break space after a colon only on the next line.
  for (const int number : {error.position.line, error.position.line - 1}) {
    if (number < 1 || !line_at(text, number).contains("\u00a0")) continue;
    return syntax({number, 1, 1}, "this line contains a no-break space, which YAML reads as text", "retype its spaces");
  }
  if (error.problem == "found character that cannot start any token") {
    return syntax(error.position, "a value cannot start with this character", "put the value in quotes");
  }
  if (error.context == "while scanning a quoted scalar") {
    return syntax(error.context_position, "this quote is never closed");
  }
  if (error.problem == "could not find expected ':'") {
    return syntax(error.context_position, "this key has no ':'", "write 'key: value', with a space after the colon");
  }
  if (error.problem == "mapping values are not allowed in this context") {
    return syntax(error.position, "a key cannot start here",
                  "check this line's indentation and the colon on the line above; quote a value that holds ': '");
  }
  if (error.context.starts_with("while parsing a block")) {
    return syntax(error.position,
                  fmt::format("this does not fit the indentation of the block that starts on line {}",
                              error.context_position.line),
                  "give the keys of one mapping, and the dashes of one list, the same indentation");
  }
  if (error.context.starts_with("while parsing a flow")) {
    return syntax(error.position,
                  fmt::format("{} for the bracket on line {}", error.problem, error.context_position.line),
                  line.contains("${") ? "within brackets, put a value that holds ${NAME} in quotes" : "");
  }
  return syntax(error.position, fmt::format("{}{}{}", error.problem, error.context.empty() ? "" : " ", error.context));
}

core::Diagnostic explain_bad_byte(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const std::size_t characters = core::count_characters(line);
  return syntax({static_cast<int>(std::ranges::count(before, '\n')) + 1, static_cast<int>(characters) + 1, 1},
                "this is a control character, or not UTF-8", "remove it, or save the file as UTF-8");
}

}  // namespace azkctl::yaml
