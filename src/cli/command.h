// A command as data, and running the one that a command line names. parser.cc alone knows the library that parses it.
#pragma once

#include <expected>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/core/result.h"
#include "cli/console.h"

namespace azkctl::cli {

enum class Exit { Done = 0, Failed = 1, Usage = 2, Changes = 3 };

// The code of an error that is the command line's fault.
inline constexpr auto wrong_usage = "Usage";

// The code of an error that has been printed in a form of its own.
inline constexpr auto already_printed = "AlreadyPrinted";

inline constexpr std::string_view usual_file = "cluster.yaml";

// The flags that several commands share, and where to print.
struct Context {
  std::vector<std::string> files;      // Each overlays those before it. Empty means `usual_file`.
  std::vector<std::string> variables;  // As NAME=VALUE.
  std::vector<std::string> clusters;   // These two choose among the file's: see choice.h.
  std::vector<std::string> selectors;
  std::string output = "text";
  std::string cloud;
  std::string login;
  bool debug = false;
  bool verbose = false;
  Console console;

  std::string first_file() const { return files.empty() ? std::string(usual_file) : files.front(); }

  bool wants_json() const { return output == "json"; }
};

struct Option {
  std::string names;  // As "-y,--yes". Without dashes, a positional argument.
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*> target;
  std::string value_name;  // As FILE.
  std::vector<std::string> choices;
  bool required = false;
  bool takes_one = false;  // A list that gets one value from each use, so that a positional argument may follow.
  std::string if_bare;     // If set, the value may be left out, and is then this.
};

// The options' targets live in state that `run` owns.
struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  bool reads_file = false;                           // Takes -f, --cluster and -l.
  bool connects = false;                             // Takes --cloud and --login.
  bool shows_plan = false;                           // Takes --verbose.
  std::vector<std::string> formats{"text", "json"};  // Of -o.
  std::vector<Option> options;
  std::function<Result<Exit>(Context&)> run;
  std::vector<Command> subcommands;
};

// The command's own options, and the shared ones that it takes.
std::vector<Option> options_of(const Command& command, Context& context);

// azkctl itself, with every command below it.
Command root_command();

Command init_command();
Command check_command();
Command render_command();
Command fit_command();
Command review_command();
Command plan_command();
Command apply_command();
Command roll_command();
Command stop_command();
Command start_command();
Command backup_command();
Command restore_command();
Command status_command();
Command list_command();
Command outputs_command();
Command kubeconfig_command();
Command tunnel_command();
Command logs_command();
Command token_command();
Command destroy_command();
Command import_command();
Command export_command();
Command sizes_command();
Command catalog_command();
Command explain_command();
Command schema_command();
Command completion_command();
Command man_command();
Command local_command();

// Fills in the options' targets. After help, the version or a usage error, which this prints, it returns the exit code.
std::expected<const Command*, Exit> parse(const Command& root, Context& context, std::span<char*> arguments);

// Returns only if the program cannot be started.
Result<Exit> run_local(std::vector<std::string> arguments);

}  // namespace azkctl::cli
