#include "local/sandbox/relay.h"

#include <array>
#include <cerrno>
#include <future>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace azkctl::local::sandbox {
namespace {

// One direction of a connection.
struct Stream {
  int from;
  int to;
  std::string held;
  bool ended = false;

  pollfd awaited() const {
    return held.empty() ? pollfd{.fd = ended ? -1 : from, .events = POLLIN} : pollfd{.fd = to, .events = POLLOUT};
  }

  // False if the connection is broken.
  bool advance() {
    if (held.empty()) {
      held.resize(std::size_t{1} << 16U);
      const ssize_t count = ::recv(from, held.data(), held.size(), 0);
      held.resize(std::max<ssize_t>(count, 0));
      if (count < 0) return errno == EAGAIN;
      ended = count == 0;
      if (ended) return ::shutdown(to, SHUT_WR) == 0;
    }
    const ssize_t count = ::send(to, held.data(), held.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    held.erase(0, count);
    return true;
  }
};

bool copy_both_ways(int near, int far, const std::stop_token& stop) {
  const int on = 1;
  for (const int socket : {near, far}) ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  Stream out{.from = near, .to = far};
  Stream back{.from = far, .to = near};
  while (!out.ended || !back.ended) {
    std::array events{out.awaited(), back.awaited()};
    ::poll(events.data(), events.size(), 200);
    if (stop.stop_requested()) return false;
    if (events[0].revents != 0 && !out.advance()) return false;
    if (events[1].revents != 0 && !back.advance()) return false;
  }
  return true;
}

void relay_connection(const core::Descriptor& near, const Dialler& dialler, const std::stop_token& stop) {
  const Result<core::Descriptor> far = dialler(near.get(), stop);
  if (far && copy_both_ways(near.get(), far->get(), stop)) return;
  const linger reset{.l_onoff = 1};
  ::setsockopt(near.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
}

}  // namespace

std::jthread start_relay(core::Descriptor listener, Dialler dialler) {
  return start_server(std::move(listener),
                      [dialler = std::move(dialler)](const core::Descriptor& near, const std::stop_token& stop) {
                        relay_connection(near, dialler, stop);
                      });
}

std::jthread start_server(core::Descriptor listener,
                          std::function<void(const core::Descriptor&, const std::stop_token&)> serve) {
  return std::jthread([listener = std::move(listener), serve = std::move(serve)](const std::stop_token& stop) {
    std::vector<std::future<void>> connections;
    while (await_socket(listener.get(), POLLIN, Deadline::max(), stop)) {
      std::erase_if(connections, [](const std::future<void>& each) {
        return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      const int accepted = ::accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (accepted < 0) continue;
      connections.push_back(std::async(std::launch::async, [&, accepted] { serve(core::Descriptor(accepted), stop); }));
    }
  });
}

}  // namespace azkctl::local::sandbox
