#include "local/addons/konnectivity.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "local/kubernetes/control_plane.h"
#include "local/sandbox/relay.h"
#include "local/sandbox/topology.h"

namespace azkctl::local::addons {
namespace {

// The path of a socket has room for only 107 characters, so it goes by the folder's descriptor.
Result<core::Descriptor> listen_in(const std::filesystem::path& folder) {
  const core::Descriptor place(::open(folder.c_str(), O_PATH | O_CLOEXEC));
  core::Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const std::string path = fmt::format("/proc/self/fd/{}/{}", place.get(), kubernetes::egress_socket);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(std::begin(address.sun_path), sizeof address.sun_path - 1);
  ::unlink(path.c_str());
  if (::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0)
    return core::fail_with_errno("listen in", folder);
  return listener;
}

// From "CONNECT ADDRESS:PORT HTTP/1.1". The client sends no more until it is answered.
Result<sandbox::Endpoint> requested_endpoint(int socket, const std::stop_token& stop) {
  std::string request;
  for (const sandbox::Deadline deadline = sandbox::seconds_from_now(5); !request.ends_with("\r\n\r\n");) {
    char next = 0;
    if (!sandbox::await_socket(socket, POLLIN, deadline, stop) || ::recv(socket, &next, 1, 0) != 1)
      return fail("no request came");
    request += next;
  }
  const auto words = core::split(request, ' ');
  const auto parts = core::split(words.size() > 1 ? words[1] : "", ':');
  return sandbox::Endpoint{TRY(core::parse_ipv4(parts.front())),
                           static_cast<int>(core::parse_integer(parts.back()).value_or(0))};
}

}  // namespace

Result<std::jthread> serve_konnectivity(const std::filesystem::path& folder, const kube::Client& tenant,
                                        sandbox::Guests& guests, const std::string& network) {
  const auto dialler = [tenant, &guests, network](int accepted,
                                                  const std::stop_token& stop) -> Result<core::Descriptor> {
    const sandbox::Endpoint target = TRY(requested_endpoint(accepted, stop));
    const Json agents = TRY(tenant.get("/apis/apps/v1/namespaces/kube-system/daemonsets/konnectivity-agent"));
    const std::vector<azure::Machine> machines = guests.running();
    const auto machine = std::ranges::find_if(machines, [&](const azure::Machine& each) {
      return each.address == fmt::to_string(target.address) && sandbox::virtual_network_of(each) == network;
    });
    if (core::integer_at(agents, "/status/numberReady") == 0 || machine == machines.end())
      return fail("no agent leads there");
    core::Descriptor far = TRY(sandbox::dial_loopback(TRY(guests.forward(machine->uid, target.port)), stop));
    constexpr std::string_view answer = "HTTP/1.1 200 OK\r\n\r\n";
    if (::send(accepted, answer.begin(), answer.size(), MSG_NOSIGNAL) < 0) return fail("the API server has gone");
    return far;
  };
  return sandbox::start_relay(TRY(listen_in(folder)), dialler);
}

}  // namespace azkctl::local::addons
