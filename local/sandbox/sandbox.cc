#include "local/sandbox/sandbox.h"

#include <array>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include "local/sandbox/provisioning.h"
#include "local/sandbox/relay.h"
#include "local/sandbox/tools.h"

namespace azkctl::local::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view boot_script =
#include "local/sandbox/boot.sh.inc"
    ;

// A running boot.sh, and the pipe to its input. When the pipe closes, the script powers the machine off.
class BootProcess {
 public:
  static Result<BootProcess> start(const NetworkNamespace& network, process::Command command) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return core::fail_with_errno("make", "a pipe");
    const core::Descriptor input(ends[0]);
    core::Descriptor power(ends[1]);
    command.input = fmt::format("/proc/self/fd/{}", input.get());
    // As a daemon it outlives this process, but would inherit its environment.
    command.arguments.insert(command.arguments.begin(), {"-i", command.environment.at(0), command.program});
    command.program = tool("env", {}).program;
    return BootProcess(TRY(network.start(command, process::Role::Daemon)), std::move(power));
  }

  BootProcess(BootProcess&&) = default;
  ~BootProcess() {
    power_ = core::Descriptor();
    core::SystemClock clock;
    for (const core::Time deadline = clock.now() + 1min; child_.running() && clock.now() < deadline;) {
      std::ignore = clock.sleep_for(10ms, {});
    }
  }

  process::Child& child() { return child_; }

 private:
  BootProcess(process::Child child, core::Descriptor power) : child_(std::move(child)), power_(std::move(power)) {}

  process::Child child_;
  core::Descriptor power_;
};

}  // namespace

Sandbox::Sandbox(const HostSettings& host, std::shared_ptr<const Router> router, DesiredState wanted,
                 std::function<void(Result<>)> report)
    : host_(host),
      router_(std::move(router)),
      report_(std::move(report)),
      folder_{host.folder / "machines" / wanted.machine.uid},
      wanted_(std::move(wanted)),
      thread_([this](const std::stop_token& stop) { keep_running(stop); }) {}

void Sandbox::update(DesiredState wanted) {
  const std::scoped_lock lock(mutex_);
  wanted_ = std::move(wanted);
}

DesiredState Sandbox::wanted() const {
  const std::scoped_lock lock(mutex_);
  return wanted_;
}

Result<int> Sandbox::forward(int port) {
  const std::scoped_lock lock(mutex_);
  if (!network_) return fail(fmt::format("the machine {} is not running", wanted_.machine.computer_name));
  if (!forwards_.contains(port)) {
    const Endpoint target{.address = TRY(core::parse_ipv4(wanted_.machine.address)), .port = port};
    core::Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int own_port = TRY(listen_on(listener.get(), {.address = loopback_address}));
    const auto dialler = [network = network_, target](int, const std::stop_token& stop) {
      return dial(*network, target.address, target, seconds_from_now(5), stop);
    };
    forwards_[port] = {.port = own_port, .relay = start_relay(std::move(listener), dialler)};
  }
  return forwards_.at(port).port;
}

void Sandbox::set_network(std::shared_ptr<const NetworkNamespace> network) {
  const std::scoped_lock lock(mutex_);
  forwards_.clear();
  network_ = std::move(network);
}

void Sandbox::keep_running(const std::stop_token& stop) {
  core::SystemClock clock;
  std::error_code ignored;
  for (const char* stale : {"off", "pid"}) std::filesystem::remove(folder_.path / stale, ignored);
  for (core::Duration pause = 0ms; clock.sleep_for(pause, stop);) {
    pause = 100ms;
    if (folder_.is_switched_off()) continue;
    const Result<> outcome = run_once(stop);
    running_ = false;
    set_network(nullptr);
    if (!outcome) {
      const auto failure = core::fail_in("cannot boot " + wanted().machine.computer_name, outcome.error());
      host_.report_error(failure.error());
      report_(failure);
      pause = 30s;
    }
    starting_ = false;
  }
  stopped_ = true;
}

Result<> Sandbox::run_once(const std::stop_token& stop) {
  const DesiredState now = wanted();
  const core::Cidr subnet = TRY(core::parse_cidr(now.machine.subnet_range));
  const core::Ipv4 address = TRY(core::parse_ipv4(now.machine.address));
  TRY(provision(folder_, now.machine, host_.image));
  const auto network = std::make_shared<const NetworkNamespace>(TRY(NetworkNamespace::make()));
  TRY(router_->plug(*network, address));
  set_network(network);
  Drives drives;
  TRY(drives.hold(now.disks));

  process::Command command = script(
      boot_script, {folder_.cgroup(), fmt::format("{}/{}", address, subnet.prefix), fmt::to_string(subnet.at(1))});
  command.arguments.append_range(drives.arguments());
  command.folder = folder_.path;
  command.log = folder_.console();
  command.shared_descriptor = host_.shared_descriptor;
  BootProcess boot = TRY(BootProcess::start(*network, std::move(command)));
  return watch(boot.child(), drives, stop);
}

// Returns when the machine has ended, or should.
Result<> Sandbox::watch(process::Child& boot, Drives& drives, const std::stop_token& stop) {
  core::SystemClock clock;
  const core::Time deadline = clock.now() + 10min;
  const std::string address = wanted().machine.address;
  std::optional<std::vector<Disk>> shown;
  while (clock.sleep_for(100ms, stop) && !folder_.is_switched_off()) {
    if (!running_ && (!boot.running() || clock.now() > deadline)) {
      return fail(boot.running() ? "the boot took more than 10 minutes" : process::last_log_line(folder_.console()),
                  "see " + folder_.console().string());
    }
    if (!running_ && !folder_.has_booted()) continue;
    const DesiredState now = wanted();
    if (!boot.running() || now.machine.address != address) break;
    if (now.disks != shown) {
      shown = now.disks;
      const Result<> changed = drives.hold(now.disks).and_then([&] {
        std::vector<std::string> argv{"bash", fmt::format("{}disks.sh", guest_folder)};
        argv.append_range(drives.arguments());
        return run_briefly(folder_.enter(std::move(argv)));
      });
      if (!changed)
        host_.report_error(core::fail_in("cannot change the data disks of " + now.machine.id, changed.error()).error());
    }
    if (!running_.exchange(true)) report_({});
    starting_ = false;
  }
  running_ = false;
  return {};
}

}  // namespace azkctl::local::sandbox
