#include "local/server/commands.h"

#include <csignal>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/process/child.h"
#include "base/process/program.h"
#include "local/azure/types.h"
#include "local/server/journal.h"
#include "local/server/locks.h"
#include "local/server/machines.h"

namespace azkctl::local::server {
namespace {

using namespace std::chrono_literals;

constexpr core::Duration longest_start = 5min;

// Null unless a daemon serves.
Json read_daemon_info(const Home& home) {
  Json info = core::parse_json(core::read_file(home.daemon_info()).value_or("")).value_or(nullptr);
  return claimant_of(home.daemon_lock()) == core::integer_at(info, "/pid", -1) ? info : nullptr;
}

// The children die with the daemon, so the lock that they all hold is freed when the last one has ended.
Result<> stop_daemon(const Home& home, core::Clock& clock) {
  Result<core::Descriptor> processes;
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (const int daemon = claimant_of(home.daemon_lock()).value_or(0); daemon > 0) ::kill(daemon, signal);
    processes = take_lock(home.processes_lock(), clock, 15s);
    if (processes) return {};
  }
  return core::fail_in("cannot stop the local cloud", processes.error());
}

// The daemon is this same program, so its log ends with the usual "error: " and "help: " lines.
std::unexpected<Error> failure_in_log(const Home& home) {
  const std::string log = core::read_file(home.daemon_log()).value_or("");
  const auto after = [&](std::string_view mark) {
    const auto start = log.rfind(mark);
    return start == std::string::npos ? ""
                                      : log.substr(start + mark.size(), log.find('\n', start) - start - mark.size());
  };
  if (log.contains("error: ")) return fail(after("error: "), after("help: "));
  return fail("the local cloud exited while it was starting: " + process::last_log_line(home.daemon_log()),
              "see " + home.daemon_log().string());
}

Result<Json> start_daemon(const Home& home, std::vector<std::string> arguments, core::Clock& clock) {
  arguments.insert(arguments.begin(), {"serve", "--state=" + home.folder.string()});
  process::Child daemon = TRY(process::Child::start(
      {.program = process::own_path(), .arguments = std::move(arguments), .log = home.daemon_log()},
      process::Role::Daemon));
  const core::Time deadline = clock.now() + longest_start;
  while (daemon.running()) {
    if (Json info = read_daemon_info(home); !info.is_null()) {
      daemon.release();
      return info;
    }
    if (clock.now() > deadline || !clock.sleep_for(10ms, {})) {
      return fail("the local cloud did not start in time", "see " + home.daemon_log().string());
    }
  }
  return failure_in_log(home);
}

std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

Result<Json> clusters_in(const Home& home) {
  const core::Document state = TRY(read_journal(home.journal()));
  Json clusters = Json::array();
  for (const Json& record : *state) {
    const azure::ResourceId id = azure::parse_id(core::text_at(record, "/id"));
    if (!id.is(azure::cluster_type)) continue;
    clusters.push_back(
        {{"name", id.name}, {"resourceGroup", id.group}, {"state", core::at(record, azure::state_pointer)}});
  }
  return clusters;
}

// A fault that an earlier `up` turned on would otherwise pass for one of azkctl's.
std::string faults_in_words(const Json& info) {
  constexpr std::string_view start = "--fault=";
  std::string text;
  for (const Json& each : core::list_at(info, "/flags")) {
    if (const std::string flag = core::text_at(each, ""); flag.starts_with(start))
      text += fmt::format("This fault is on: {}\n", flag.substr(start.size()));
  }
  return text.empty() ? "" : text + "`azkctl local down` turns faults off.\n";
}

}  // namespace

Result<std::string> up(const Home& home, const Settings& settings) {
  core::SystemClock clock;
  TRY(make_home(home));
  const core::Descriptor lock = TRY(take_lock(home.command_lock(), clock, longest_start));
  const std::vector<std::string> flags = flags_of(settings);
  const Json before = read_daemon_info(home);
  if (!before.is_null() && (flags.empty() || core::at(before, "/flags") == Json(flags))) {
    return fmt::format("The local cloud is already up at {}.\n{}", core::text_at(before, "/url"),
                       faults_in_words(before));
  }
  TRY(stop_daemon(home, clock));
  std::error_code ignored;
  std::filesystem::remove(home.daemon_info(), ignored);  // The new daemon might get the old one's process id.
  std::filesystem::rename(home.daemon_log(), home.daemon_log().string() + ".old", ignored);
  const Json info = TRY(start_daemon(home, flags, clock));
  return fmt::format("The local cloud is up at {}{}. To use it: eval \"$(azkctl local env)\"\n{}",
                     core::text_at(info, "/url"), before.is_null() ? "" : ", restarted with the new flags",
                     faults_in_words(info));
}

Result<std::string> down(const Home& home) {
  core::SystemClock clock;
  std::error_code ignored;
  if (!std::filesystem::exists(home.folder, ignored)) return "The local cloud is down.\n";
  const core::Descriptor lock = TRY(take_lock(home.command_lock(), clock, longest_start));
  TRY(stop_daemon(home, clock));
  return fmt::format("The local cloud is down. Its state stays in {}.\n", home.folder.string());
}

Result<std::string> exports(const Home& home, std::string_view client) {
  const Json info = read_daemon_info(home);
  if (info.is_null()) return not_up();
  std::string lines;
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"AZKCTL_CLOUD", "local"},
           {"AZKCTL_LOCAL_URL", core::text_at(info, "/url")},
           {"AZKCTL_LOCAL_CA", home.authority()},
           {"AZKCTL_LOCAL_WIRE_SERVER", sandbox::wire_server_address},
           {"AZKCTL_LOCAL_METADATA", sandbox::metadata_address},
           {"AZKCTL_MIRROR_KUBERNETES", sandbox::mirrored_minor},
           {"AZKCTL_MIRROR_CHARTS", core::text_at(info, "/charts")},
           {"AZKCTL_MIRROR_IMAGES", sandbox::mirror_address},
           {"AZKCTL_MIRROR_PACKAGES", fmt::format("https://{}", sandbox::mirror_address)},
           {"AZURE_TENANT_ID", azure::tenant_id},
           {"AZURE_CLIENT_ID", std::string(client)},
           {"AZURE_CLIENT_SECRET", azure::client_secret},
           {"AZURE_SUBSCRIPTION_ID", azure::subscription_id}}) {
    lines += fmt::format("export {}={}\n", name, shell_quoted(value));
  }
  return lines;
}

Result<Status> status(const Home& home) {
  Json facts = read_daemon_info(home);
  const bool running = !facts.is_null();
  facts["running"] = running;
  facts["state"] = home.folder.string();
  facts["clusters"] = TRY(clusters_in(home));
  facts["machines"] = list_machines(home, running);

  std::string text = running ? fmt::format("The local cloud is up at {} (process {}).\n", core::text_at(facts, "/url"),
                                           core::integer_at(facts, "/pid"))
                             : "The local cloud is down.\n";
  text += fmt::format("  state    {}\n", home.folder.string());
  for (const Json& flag : core::list_at(facts, "/flags"))
    text += fmt::format("  flag     {}\n", core::text_at(flag, ""));
  for (const Json& cluster : facts["clusters"]) {
    text += fmt::format("  cluster  {}/{}: {}\n", core::text_at(cluster, "/resourceGroup"),
                        core::text_at(cluster, "/name"), core::text_at(cluster, "/state"));
  }
  for (const Json& machine : facts["machines"]) {
    text += fmt::format("  machine  {}/{} at {}: {}\n", azure::parse_id(core::text_at(machine, "/id")).group,
                        core::text_at(machine, "/computerName"), core::text_at(machine, "/address"),
                        core::flag_at(machine, "/running") ? "running" : "off");
  }
  if (facts.contains("whyRecords")) text += core::text_at(facts, "/whyRecords") + "\n";
  return Status{.running = running, .text = text, .json = core::dump(facts, 2) + "\n"};
}

}  // namespace azkctl::local::server
