#include "local/server/daemon.h"

#include <csignal>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "local/addons/chart_repository.h"
#include "local/addons/controllers.h"
#include "local/addons/tenants.h"
#include "local/azure/call.h"
#include "local/kubernetes/fleet.h"
#include "local/kubernetes/loopback.h"
#include "local/sandbox/hypervisor.h"
#include "local/server/https.h"
#include "local/server/journal.h"
#include "local/server/locks.h"

namespace azkctl::local::server {
namespace {

// Holds back the signals that end the daemon, in this thread and in those that it starts, to be awaited instead.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  bool arrive_within(std::chrono::nanoseconds time) const {
    const timespec span{.tv_nsec = time.count()};
    return ::sigtimedwait(&signals_, nullptr, &span) > 0;
  }

 private:
  sigset_t signals_{};
};

void log_problem(const Error& error) {
  const std::string line = fmt::format("{} {}\n", azure::timestamp(core::SystemClock().now()), error.message);
  std::fputs(line.c_str(), stderr);
}

Result<std::function<void(const Json&)>> appender_to(const std::filesystem::path& path) {
  const auto file = std::make_shared<LineFile>(TRY(LineFile::open(path)));
  return [file](const Json& line) {
    if (const Result<> written = file->append(line); !written) log_problem(written.error());
  };
}

Result<sandbox::Image> image_for(const Settings& settings, const Installation& installation) {
  if (settings.no_kubernetes)
    return fail("the local cloud was started with --no-kubernetes", "restart the local cloud without that flag");
  return usable_image(installation);
}

std::string why_records(const Result<sandbox::Image>& image) {
  return image ? ""
               : fmt::format("Virtual machines are only records and do not boot, because {}. To boot them, {}.",
                             image.error().message, image.error().help);
}

Json daemon_info_for(const Settings& settings, int port, int charts_port, const Result<sandbox::Image>& image) {
  Json info = {{"pid", ::getpid()},
               {"url", loopback_url(port)},
               {"charts", plain_loopback_url(charts_port)},
               {"flags", flags_of(settings)},
               {"sandboxes", image.has_value()}};
  if (!image) info["whyRecords"] = why_records(image);
  return info;
}

// Also shortens the journal to one line.
Result<azure::Options> options_of(const Home& home, const Settings& settings, int port,
                                  const Result<sandbox::Image>& image) {
  azure::Options options{.url = loopback_url(port),
                         .blob_url = fmt::format("https://{}/blob", sandbox::mirror_address),
                         .time_scale = settings.time_scale,
                         .quota = settings.quota,
                         .two_subscriptions = settings.two_subscriptions,
                         .real_kubernetes = !settings.no_kubernetes,
                         .real_machines = image.has_value(),
                         .why_records = why_records(image)};
  for (const std::string& fault : settings.faults) options.faults.push_back(TRY(azure::parse_fault(fault)));
  if (!settings.log.empty()) options.on_request = TRY(appender_to(settings.log));
  options.state = TRY(read_journal(home.journal()));
  TRY(core::replace_file(home.journal(), core::dump(*options.state) + "\n"));
  options.on_change = TRY(appender_to(home.journal()));
  return options;
}

}  // namespace

Result<> run_daemon(const Home& home, const Settings& settings, const Installation& installation) {
  const StopSignals stop_signals;
  core::SystemClock clock;
  // The children of a daemon that was killed take a moment to end too.
  const core::Descriptor processes = TRY(take_lock(home.processes_lock(), clock, std::chrono::seconds(20)));
  hold_for_life(processes);
  TRY(claim(home.daemon_lock()));

  const pki::Identity authority = TRY(kubernetes::keep_authority(home.folder, "azkctl local cloud"));
  const pki::Identity identity = TRY(pki::issue(authority, {.name = "localhost", .hosts = {"127.0.0.1", "localhost"}}));
  const int port = TRY(kubernetes::keep_port(home.folder));
  const Result<sandbox::Image> image = image_for(settings, installation);
  azure::Cloud cloud(clock, TRY(options_of(home, settings, port, image)));
  const std::unique_ptr<HttpsServer> server =
      TRY(serve_https(cloud, port, identity, image ? Clients::OwnUser : Clients::AnyUser));
  addons::ChartRepository charts;
  const int charts_port = TRY(kubernetes::keep_port(home.folder / "charts"));
  const std::unique_ptr<HttpsServer> charts_server = TRY(serve_http(charts, charts_port));

  std::optional<sandbox::Hypervisor> hypervisor;
  std::optional<addons::Controllers> controllers;
  if (image) {
    hypervisor.emplace(cloud, sandbox::HostSettings{.image = *image,
                                                    .folder = home.sandboxes(),
                                                    .shared_descriptor = processes.get(),
                                                    .cloud_port = port,
                                                    .report_error = log_problem});
    controllers.emplace(cloud, *hypervisor, clock);
  }
  std::optional<kubernetes::Fleet> fleet;
  if (!settings.no_kubernetes) {
    kubernetes::Programs programs = TRY(kubernetes::find_programs(installation.program_folders));
    programs.shared_descriptor = processes.get();
    fleet.emplace(cloud, kubernetes::LoginService{loopback_url(port), authority.certificate}, clock,
                  std::move(programs), home.clusters(), log_problem,
                  [guests = hypervisor ? &*hypervisor : nullptr](const kubernetes::Running& cluster,
                                                                 const std::stop_token& stop) {
                    addons::serve_tenants(cluster, guests, stop);
                  });
  }

  bool announced = false;
  std::error_code ignored;
  do {
    if (fleet) fleet->sync();
    if (hypervisor) hypervisor->sync();
    if (announced || (fleet && fleet->is_starting()) || (hypervisor && hypervisor->is_starting())) continue;
    TRY(core::replace_file(home.daemon_info(), core::dump(daemon_info_for(settings, port, charts_port, image))));
    announced = true;
  } while (!stop_signals.arrive_within(std::chrono::milliseconds(100)) &&
           std::filesystem::exists(home.daemon_lock(), ignored));
  return {};
}

}  // namespace azkctl::local::server
