#include <map>

#include <fmt/format.h>

#include "base/core/text.h"
#include "cli/command.h"
#include "rules/rule_book.h"

namespace azkctl::cli {
namespace {

constexpr std::string_view bash_completion =
#include "cli/commands/completion.bash.inc"
    ;
constexpr std::string_view zsh_completion =
#include "cli/commands/completion.zsh.inc"
    ;
constexpr std::string_view fish_completion =
#include "cli/commands/completion.fish.inc"
    ;

// What may follow "azkctl check" or "azkctl check -o". With no words, a script offers file names.
using Followers = std::map<std::string, std::vector<std::string>>;

std::vector<std::string> values_of(const Option& option) {
  std::vector<std::string> values = option.choices;
  if (option.value_name == "RULE") {
    for (const rules::Rule& rule : rules::rule_book()) values.push_back(rule.id);
  }
  return values;
}

void collect_followers(const Command& command, const std::string& path, Context& context, Followers& followers) {
  std::vector<std::string>& words = followers[path];
  for (const Command& each : command.subcommands) {
    words.push_back(each.name);
    collect_followers(each, path + " " + each.name, context, followers);
  }
  for (const Option& option : options_of(command, context)) {
    if (!option.names.starts_with('-')) words.append_range(values_of(option));
    for (const std::string_view name : core::split(option.names, ',')) {
      if (name.starts_with("--")) words.emplace_back(name);
      if (name.starts_with('-') && !std::holds_alternative<bool*>(option.target)) {
        followers[fmt::format("{} {}", path, name)] = values_of(option);
      }
    }
  }
  words.emplace_back("--help");
}

Exit run_completion(Context& context, const std::string& shell) {
  Followers followers;
  collect_followers(root_command(), "azkctl", context, followers);
  std::string table;
  for (const auto& [key, words] : followers) {
    table += shell == "fish" ? fmt::format("    case '{}'; echo -- {}\n", key, core::join(words, " "))
                             : fmt::format("    '{}') echo '{}' ;;\n", key, core::join(words, " "));
  }
  constexpr std::string_view marker = "    # TABLE\n";
  std::string script(shell == "bash" ? bash_completion : shell == "zsh" ? zsh_completion : fish_completion);
  context.console.result(script.replace(script.find(marker), marker.size(), table));
  return Exit::Done;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print a shell's completion script",
          .examples = R"(source <(azkctl completion bash)
source <(azkctl completion zsh)
azkctl completion fish | source)",
          .formats = {},
          .options = {{"shell", "The shell", shell.get(), {}, {"bash", "zsh", "fish"}, true}},
          .run = [shell](Context& context) { return run_completion(context, *shell); }};
}

}  // namespace azkctl::cli
