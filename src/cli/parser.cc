// From the command line to the command that it names.

#include <filesystem>
#include <ranges>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"

namespace azkctl::cli {
namespace {

void declare_option(CLI::App& app, const Option& option) {
  CLI::Option* declared = nullptr;
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    declared = app.add_flag(option.names, **flag, option.help);
  } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    declared = app.add_option(option.names, **text, option.help);
  } else {
    // It adds to the list, since a shared flag may stand both before the command and after it.
    declared = app.add_option_function<std::vector<std::string>>(
        option.names,
        [list = std::get<std::vector<std::string>*>(option.target)](const auto& values) { list->append_range(values); },
        option.help);
  }
  if (!option.choices.empty()) declared->transform(CLI::IsMember(option.choices, CLI::ignore_case).description(""));
  if (!std::holds_alternative<bool*>(option.target))
    declared->type_name(option.choices.empty() ? option.value_name : core::join(option.choices, "|"));
  // As in `--plan "$UNSET"`, which must not pass for a flag that was left out, nor take the next flag for its value.
  if (std::ranges::contains(
          std::to_array<std::string_view>({"FILE", "PATH", "CLUSTER", "NAME", "NODE", "SELECTOR", "TIME"}),
          option.value_name)) {
    const std::string refusal = option.value_name == "FILE" ? "the file's name is empty" : "its value is empty";
    declared->check([refusal](const std::string& name) {
      if (name.size() > 1 && name.starts_with('-')) return std::string("its value is missing: the next word is a flag");
      return name.empty() ? refusal : "";
    });
  }
  declared->required(option.required);
  if (!option.if_bare.empty())
    declared->expected(0, 1)->default_str(option.if_bare)->option_text("[" + option.value_name + "]");
  if (option.takes_one) declared->allow_extra_args(false);
}

// A command that the line does not mention needs no flags, and declaring them all takes a tenth of a `check`.
void declare(CLI::App& app, const Command& command, Context& context, std::span<char*> arguments) {
  for (const Option& option : options_of(command, context)) declare_option(app, option);
  for (const Command& each : command.subcommands) {
    CLI::App& inner = *app.add_subcommand(each.name, each.summary)->group("COMMANDS");
    if (std::ranges::any_of(arguments, [&](const char* word) { return each.name == word; }))
      declare(inner, each, context, arguments);
  }
  app.require_subcommand(0, 1);
}

// The innermost command that the line names.
std::pair<const CLI::App*, const Command*> named(const CLI::App& app, const Command& command) {
  for (const Command& each : command.subcommands) {
    if (app.got_subcommand(each.name)) return named(*app.get_subcommand(each.name), each);
  }
  return {&app, &command};
}

// The library would wrap the examples like prose.
std::string help_of(const CLI::App& root, const Command& command) {
  std::string text = root.help();
  if (!command.examples.empty()) text += "\nEXAMPLES:\n";
  for (const std::string_view line : core::split(command.examples, '\n')) {
    if (!line.empty()) text += fmt::format("  {}\n", line);
  }
  return text;
}

// The words that come right after a variable, and are no flag. Each may be a secret, as in `--var TOKEN "$TOKEN"`.
std::vector<std::string_view> words_after_variables(std::span<char*> arguments) {
  std::vector<std::string_view> words;
  for (const auto [first, second, word] : arguments | std::views::adjacent<3>) {
    const bool follows = first == std::string_view("--var") || std::string_view(second).starts_with("--var=");
    if (follows && !std::string_view(word).starts_with("--")) words.emplace_back(word);
  }
  return words;
}

// As in `--var A=1 B=2`. A command that takes paths would print it as one that it cannot read.
bool is_a_stray_variable(std::string_view word) {
  std::error_code unreadable;
  return !word.starts_with('-') && word.contains('=') && !std::filesystem::exists(word, unreadable);
}

Error one_word_for_each_variable() {
  return {"--var takes one word, and another follows it", "write --var NAME=VALUE, with one --var for each variable"};
}

// It never repeats what may be a variable's value.
Error usage_error(const CLI::App& app, const Command& command, const CLI::ParseError& error,
                  std::span<char*> arguments) {
  std::vector<std::string> unknown;
  std::string words;
  for (const CLI::App* each = &app; each != nullptr; each = each->get_parent()) {
    words.insert(0, each->get_name() + " ");
    unknown.append_range(each->remaining());
  }
  const std::string help = fmt::format("see `{}--help`", words);
  if (unknown.empty()) return {error.what(), help};
  if (std::ranges::contains(words_after_variables(arguments), unknown[0])) return one_word_for_each_variable();
  const std::string name = unknown[0].substr(0, unknown[0].find('='));

  std::vector<std::string> known;
  known.reserve(command.subcommands.size());
  for (const Command& each : command.subcommands) known.push_back(each.name);
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const auto meant = core::nearest(name, known);
  const char* noun = unknown[0].starts_with('-') ? "flag" : command.subcommands.empty() ? "argument" : "command";
  const std::string problem = fmt::format("unknown {} '{}{}'", noun, name, name == unknown[0] ? "" : "=...");
  if (meant) return {problem, fmt::format("did you mean '{}'?", *meant)};
  if (command.reads_file && command.subcommands.empty() && !unknown[0].starts_with('-'))
    return {problem, "name a file with -f, and one of its clusters with --cluster; " + help};
  return {problem, help};
}

}  // namespace

std::expected<const Command*, Exit> parse(const Command& root, Context& context, std::span<char*> arguments) {
  CLI::App app(root.summary, root.name);
  app.set_version_flag("--version", "azkctl " AZKCTL_VERSION, "Print the version");
  app.get_formatter()->column_width(28);
  app.get_formatter()->right_column_width(72);
  app.get_formatter()->long_option_alignment_ratio(0.22F);
  declare(app, root, context, arguments);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::ParseError& error) {
    const auto [inner, command] = named(app, root);
    if (error.get_exit_code() != 0) {
      context.console.complain(usage_error(*inner, *command, error, arguments));
      return std::unexpected(Exit::Usage);
    }
    context.console.result(error.get_name() == "CallForVersion" ? fmt::format("{}\n", error.what())
                                                                : help_of(app, *command));
    return std::unexpected(Exit::Done);
  }
  if (std::ranges::any_of(words_after_variables(arguments), is_a_stray_variable)) {
    context.console.complain(one_word_for_each_variable());
    return std::unexpected(Exit::Usage);
  }
  const Command* command = named(app, root).second;
  if (command->run) return command;
  context.console.say(help_of(app, *command));
  return std::unexpected(Exit::Usage);
}

}  // namespace azkctl::cli
