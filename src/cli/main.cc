#include <csignal>
#include <span>

#include "cli/command.h"

int main(int count, char** values) {
  using namespace azkctl::cli;
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // A closed pipe must not end a run halfway.
  const std::span arguments(values, count);
  Context context;
  const Command root = root_command();

  // What follows `local` is another program's to parse, its --help too.
  const bool is_local = arguments.size() > 1 && std::string_view(arguments[1]) == "local";
  const auto command = is_local ? nullptr : parse(root, context, arguments);
  if (!command) return static_cast<int>(command.error());

  const azkctl::Result<Exit> exit =
      is_local ? run_local({arguments.begin() + 2, arguments.end()}) : (*command)->run(context);
  if (!exit && exit.error().code != already_printed) context.console.complain(exit.error());
  const Exit status = exit ? *exit : exit.error().code == wrong_usage ? Exit::Usage : Exit::Failed;
  return static_cast<int>(status == Exit::Done && context.console.lost_results() ? Exit::Failed : status);
}
