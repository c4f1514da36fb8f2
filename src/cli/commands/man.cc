#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "cli/command.h"

namespace azkctl::cli {
namespace {

constexpr std::string_view man_page =
#include "cli/commands/azkctl.1.inc"
    ;

// One line of text. The `\&` keeps a leading dot or quote from being read as a request.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) line += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  return line + "\n";
}

std::string option_entry(const Option& option) {
  std::string form = fmt::format("{}", fmt::join(core::split(option.names, ','), ", "));
  if (!option.choices.empty() || !option.value_name.empty())
    form += " " + (option.choices.empty() ? option.value_name : core::join(option.choices, "|"));
  return fmt::format(".TP\n.B {}{}", roff(form), roff(option.help));
}

std::string command_sections(const Command& parent, const std::string& path, Context& context) {
  std::string text;
  for (const Command& command : parent.subcommands) {
    const std::string words = path + " " + command.name;
    text += fmt::format(".SS {}\n{}", words, roff(command.summary + "."));
    for (const Option& option : options_of(command, context)) text += option_entry(option);
    if (!command.examples.empty()) {
      text += ".PP\n.EX\n";
      for (const std::string_view line : core::split(command.examples, '\n')) text += roff(line);
      text += ".EE\n";
    }
    text += command_sections(command, words, context);
  }
  return text;
}

}  // namespace

Command man_command() {
  return {.name = "man",
          .summary = "Print the man page",
          .examples = "azkctl man | man -l -",
          .formats = {},
          .run = [](Context& context) -> Result<Exit> {
            context.console.result(
                fmt::format(man_page, AZKCTL_VERSION, command_sections(root_command(), "azkctl", context)));
            return Exit::Done;
          }};
}

}  // namespace azkctl::cli
