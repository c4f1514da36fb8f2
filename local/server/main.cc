// azkctl-local: its flags, its environment and its exit codes.
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/core/text.h"
#include "base/process/program.h"
#include "local/azure/call.h"
#include "local/azure/identity/directory.h"
#include "local/server/commands.h"
#include "local/server/daemon.h"

namespace azkctl::local::server {
namespace {

constexpr int failed = 1;
constexpr int wrong_usage = 2;

constexpr std::string_view help_footer =
#include "local/server/help.txt.inc"
    ;

struct Arguments {
  Settings settings;
  std::string output = "text";
  std::string login = "owner";
  std::filesystem::path state;  // Given to the daemon alone.
  std::string machine;
  std::vector<std::string> command;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Result<Home> find_home(const Arguments& arguments) {
  if (!arguments.state.empty()) return Home{arguments.state};
  for (const auto& [name, beneath] :
       {std::pair{"AZKCTL_HOME", "local"}, {"XDG_STATE_HOME", "azkctl/local"}, {"HOME", ".local/state/azkctl/local"}}) {
    if (const std::string folder = variable(name); !folder.empty())
      return Home{std::filesystem::absolute(folder) / beneath};
  }
  return fail("cannot find a folder for the local cloud's state, because HOME is not set", "set AZKCTL_HOME");
}

Installation find_installation() {
  Installation found{.program_folders = process::search_folders(AZKCTL_KUBERNETES_FOLDER ":" + variable("PATH"))};
  if (const std::string other = variable("AZKCTL_OTHER_KUBERNETES"); !other.empty())
    found.other_kubernetes = std::filesystem::absolute(other);
  found.system = variable("AZKCTL_SANDBOX_SYSTEM");
  found.program_folders.insert(found.program_folders.begin(), process::own_path().parent_path());
  for (const auto& [name, beneath] :
       {std::pair{"AZKCTL_IMAGES", ""}, {"XDG_CACHE_HOME", "/azkctl/images"}, {"HOME", "/.cache/azkctl/images"}}) {
    if (found.images.empty() && !variable(name).empty())
      found.images = std::filesystem::absolute(variable(name) + beneath);
  }
  return found;
}

Result<std::string> image() {
  std::vector<std::string> proxies;
  for (const char* name : {"http_proxy", "https_proxy", "no_proxy"}) {
    if (!variable(name).empty()) proxies.push_back(fmt::format("{}={}", name, variable(name)));
  }
  return build_image(find_installation(), proxies, [](const std::string& line) { fmt::print(stderr, "{}\n", line); });
}

void add_settings(CLI::App& command, Settings& settings) {
  const auto check_fault = [](const std::string& spec) {
    const Result<azure::Fault> fault = azure::parse_fault(spec);
    return fault ? "" : azure::message_with_help(fault.error());
  };
  const auto check_scale = [](const std::string& text) {
    const auto scale = core::parse_number(text);
    return scale >= 0 && scale <= 1000 ? "" : fmt::format("'{}' is not a number from 0 to 1000", text);
  };
  command.add_option("--log", settings.log, "Append each Resource Manager request to this file, as JSON Lines")
      ->type_name("FILE");
  command
      .add_option("--time-scale", settings.time_scale,
                  "Multiply the usual duration of Azure's operations by X (default 0)")
      ->type_name("X")
      ->check(check_scale);
  command.add_flag("--no-kubernetes", settings.no_kubernetes,
                   "Only keep records of clusters: run no Kubernetes and no machines");
  command
      .add_flag("--two-subscriptions", settings.two_subscriptions,
                "Also list the second (hub) subscription, and allow AKS clusters in it")
      ->needs("--no-kubernetes");
  command.add_option("--quota", settings.quota, "The vCPU quota of each region (default: ample)")
      ->type_name("CORES")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
  command.add_option("--fault", settings.faults, "Inject a fault, as `azkctl local --help` describes; may be repeated")
      ->type_name("SPEC")
      ->allow_extra_args(false)
      ->check(check_fault);
}

void add_commands(CLI::App& app, Arguments& arguments) {
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(std::string(help_footer));
  app.set_version_flag("--version", "azkctl-local " AZKCTL_VERSION);
  app.require_subcommand(0, 1);
  add_settings(*app.add_subcommand("up", "Start the local cloud, and wait until it is ready"), arguments.settings);
  app.add_subcommand("down", "Stop the local cloud and its clusters; their state is kept");
  app.add_subcommand("status", "Say whether the local cloud is up (exit 0) or down (exit 1), and list its clusters")
      ->add_option("-o,--output", arguments.output, "The output format")
      ->check(CLI::IsMember({"text", "json"}));
  std::vector<std::string> logins;
  logins.reserve(azure::applications.size());
  for (const azure::Application& each : azure::applications) logins.emplace_back(each.name);
  app.add_subcommand("env", "Print the shell exports that point azkctl at the local cloud")
      ->add_option("--as", arguments.login,
                   "The login to use, named after its role on the subscription; guest has no role (default owner)")
      ->check(CLI::IsMember(logins));
  app.add_subcommand("image", "Build the image that virtual machines boot from (once; needs root and the network)");
  for (const auto& [name, summary] : {std::pair{"exec", "Run a command as root in a virtual machine"},
                                      {"kill", "Power a virtual machine off, with no shutdown"},
                                      {"start", "Boot a virtual machine that was killed"}}) {
    app.add_subcommand(name, summary)
        ->add_option("VM", arguments.machine, "The machine's name or host name")
        ->required();
  }
  app.get_subcommand("exec")
      ->add_option("COMMAND", arguments.command, "The command and its arguments, after --")
      ->required();

  CLI::App& serve = *app.add_subcommand("serve", "Be the daemon that `up` starts")->group("");
  serve.add_option("--state", arguments.state)->required();
  add_settings(serve, arguments.settings);
}

Result<std::string> text_of(const std::string& command, const Home& home, const Arguments& arguments) {
  if (command == "env")
    return exports(home, azure::find_application(&azure::Application::name, arguments.login)->client);
  if (command == "up") return up(home, arguments.settings);
  if (command == "down") return down(home);
  if (command == "image") return image();
  return switch_power(home, arguments.machine, command == "start");
}

// Results go to stdout and progress to stderr.
Result<int> run(const std::string& command, const Arguments& arguments) {
  const Home home = TRY(find_home(arguments));
  TRY(check_format(home));
  if (command == "status") {
    const Status now = TRY(status(home));
    std::fputs((arguments.output == "json" ? now.json : now.text).c_str(), stdout);
    return now.running ? 0 : failed;
  }
  if (command == "serve") {
    std::signal(SIGPIPE, SIG_IGN);
    TRY(run_daemon(home, arguments.settings, find_installation()));
    return 0;
  }
  if (command == "exec") TRY(exec_in(home, arguments.machine, arguments.command));
  const std::string text = TRY(text_of(command, home, arguments));
  std::fputs(text.c_str(), command == "env" ? stdout : stderr);
  return 0;
}

}  // namespace
}  // namespace azkctl::local::server

int main(int argc, char** argv) {
  using namespace azkctl::local::server;
  CLI::App app("Run a local cloud on this machine: a simulation of the parts of Azure that a cluster needs.",
               "azkctl local");
  Arguments arguments;
  add_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrong_usage;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return wrong_usage;
  }

  const azkctl::Result<int> code = run(app.get_subcommands().front()->get_name(), arguments);
  if (code) return *code;
  fmt::print(stderr, "error: {}\n", code.error().message);
  if (!code.error().help.empty()) fmt::print(stderr, "  help: {}\n", code.error().help);
  return failed;
}
