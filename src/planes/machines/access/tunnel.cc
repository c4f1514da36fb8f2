#include "planes/machines/access/tunnel.h"

#include <future>

#include <fmt/format.h>

#include "base/http/loopback.h"

namespace azkctl::planes {
namespace {

using namespace std::chrono_literals;

// In an option's value, ssh reads quotes, backslashes and percent signs.
std::string ssh_path(const std::filesystem::path& path) {
  std::string text = "\"";
  for (const char c : std::filesystem::absolute(path).string()) {
    if (c == '"' || c == '\\' || c == '%') text += c == '%' ? '%' : '\\';
    text += c;
  }
  return text + "\"";
}

// The bastion's key is trusted at first sight. What passes through is TLS that the cluster's own authority vouches for.
std::vector<std::string> ssh_arguments(const Session& session, const Hop& bastion, const std::string& forward) {
  std::vector<std::string> arguments{"-N", "-L", forward, "-l", bastion.user};
  for (const char* option : {"BatchMode=yes", "ExitOnForwardFailure=yes", "ConnectTimeout=15", "ServerAliveInterval=30",
                             "ControlPath=none", "StrictHostKeyChecking=accept-new", "CheckHostIP=no"})
    arguments.push_back(fmt::format("-o{}", option));
  arguments.push_back("-oHostKeyAlias=" + bastion.machine_uid);
  arguments.push_back("-oUserKnownHostsFile=" + ssh_path(session.credentials / "known_hosts"));
  if (!bastion.key.empty())
    arguments.insert(arguments.end(), {"-oIdentitiesOnly=yes", "-oIdentityFile=" + ssh_path(bastion.key)});
  arguments.insert(arguments.end(), {"--", bastion.address});
  return arguments;
}

// ssh listens only once it has logged in.
Result<process::Child> start_ssh(const Session& session, process::Command command, int port,
                                 const std::stop_token& closing) {
  const process::MemoryFile log = TRY(process::MemoryFile::holding(""));
  command.log = log.path();
  process::Child ssh = TRY(process::Child::start(command, process::Role::Worker));
  for (const core::Time start = session.clock.now(); http::is_free_port(port);) {
    if (!ssh.running() || session.clock.now() - start > 1min)
      return fail("ssh to the bastion failed: " + core::printable(process::last_log_line(log.path())),
                  "the bastion accepts only the key of ssh.publicKeyFile, from addresses in bastion.allowedRanges",
                  core::codes::unreachable);
    if (!session.clock.sleep_for(50ms, session.stop) || closing.stop_requested()) return core::interrupted();
  }
  return ssh;
}

}  // namespace

Result<std::unique_ptr<Tunnel>> Tunnel::open(const Session& session, const Hop& bastion, const std::string& address,
                                             int port) {
  if (session.ssh.path.empty())
    return fail("a tunnel through the bastion needs the program ssh, which is not on PATH",
                "install OpenSSH's client, such as Debian's openssh-client or conda-forge's openssh",
                core::codes::unreachable);
  auto tunnel = std::make_unique<Tunnel>();
  tunnel->port_ = TRY(http::free_port());
  process::Command command{
      .program = session.ssh.path,
      .arguments = ssh_arguments(session, bastion, fmt::format("127.0.0.1:{}:{}:{}", tunnel->port_, address, port)),
      .environment = session.ssh.environment};

  std::promise<Result<>> promise;
  std::future<Result<>> opened = promise.get_future();
  tunnel->keeper_ = std::jthread([&session, command = std::move(command), near = tunnel->port_,
                                  promise = std::move(promise)](const std::stop_token& closing) mutable {
    Result<process::Child> ssh = start_ssh(session, command, near, closing);
    const bool has_opened = ssh.has_value();
    promise.set_value(ssh.transform([](const process::Child&) {}));
    // On the same port, so that every client and kubeconfig of the run stays good.
    while (has_opened && session.clock.sleep_for(ssh ? 500ms : 3000ms, closing)) {
      if (!ssh || !ssh->running()) ssh = start_ssh(session, command, near, closing);
    }
  });
  TRY(opened.get());
  return tunnel;
}

}  // namespace azkctl::planes
