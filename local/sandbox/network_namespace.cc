#include "local/sandbox/network_namespace.h"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "local/sandbox/tools.h"

namespace azkctl::local::sandbox {
namespace {

Result<core::Descriptor> threads_namespace() {
  constexpr auto path = "/proc/thread-self/ns/net";
  core::Descriptor handle(::open(path, O_RDONLY | O_CLOEXEC));
  if (!handle) return core::fail_with_errno("open", path);
  return handle;
}

// Does the work with this thread in that namespace, or in a new one if the handle is negative.
template <typename Work>
auto visit_namespace(int handle, const Work& work) -> decltype(work()) {
  const core::Descriptor home = TRY(threads_namespace());
  if ((handle < 0 ? ::unshare(CLONE_NEWNET) : ::setns(handle, CLONE_NEWNET)) != 0) {
    return core::fail_with_errno("enter", "a network namespace");
  }
  auto result = work();
  if (::setns(home.get(), CLONE_NEWNET) != 0) std::abort();
  return result;
}

}  // namespace

Result<NetworkNamespace> NetworkNamespace::make() {
  NetworkNamespace made(TRY(visit_namespace(-1, threads_namespace)));
  std::ignore = made.set("ipv6/conf/default/disable_ipv6", "1");  // The kernel may have none.
  // A new namespace starts with the host's settings.
  for (const char* setting : {"ipv4/ip_forward", "ipv4/conf/all/rp_filter", "ipv4/conf/default/rp_filter",
                              "ipv4/conf/all/send_redirects", "ipv4/conf/default/send_redirects"}) {
    TRY(made.set(setting, "0"));
  }
  TRY(made.ip("link set lo up\n"));
  return made;
}

std::string NetworkNamespace::path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), handle_.get()); }

Result<core::Descriptor> NetworkNamespace::socket() const {
  return visit_namespace(handle_.get(), []() -> Result<core::Descriptor> {
    core::Descriptor made(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!made) return core::fail_with_errno("make", "a socket");
    return made;
  });
}

Result<process::Child> NetworkNamespace::start(const process::Command& command, process::Role role) const {
  return visit_namespace(handle_.get(), [&] { return process::Child::start(command, role); });
}

Result<> NetworkNamespace::ip(std::string_view lines) const {
  return visit_namespace(handle_.get(), [&] { return run_briefly(tool("ip", {"-batch", "-"}), lines); });
}

Result<> NetworkNamespace::nft(std::string_view ruleset) const {
  return visit_namespace(handle_.get(), [&] { return run_briefly(tool("nft", {"-f", "-"}), ruleset); });
}

Result<> NetworkNamespace::set(std::string_view sysctl, std::string_view value) const {
  return visit_namespace(handle_.get(), [&]() -> Result<> {
    const std::string path = fmt::format("/proc/sys/net/{}", sysctl);
    const core::Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || ::write(file.get(), value.begin(), value.size()) < 0) return core::fail_with_errno("write", path);
    return {};
  });
}

}  // namespace azkctl::local::sandbox
