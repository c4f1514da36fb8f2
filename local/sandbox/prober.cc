#include "local/sandbox/prober.h"

#include <array>
#include <memory>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include "local/sandbox/security_rules.h"
#include "local/sandbox/sockets.h"

namespace azkctl::local::sandbox {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free_all)>;

// As Azure, it accepts any certificate.
Bio stream_over(int socket, bool encrypted) {
  Bio plain(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all);
  if (!encrypted) return plain;
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  return {BIO_push(BIO_new_ssl(context.get(), 1), plain.release()), BIO_free_all};
}

// Only 200 is healthy: https://learn.microsoft.com/azure/load-balancer/load-balancer-custom-probe-overview
bool answers_ok(int socket, const Probe& probe, Deadline deadline, const std::stop_token& stop) {
  const Bio stream = stream_over(socket, probe.protocol == "https");
  const auto may_retry = [&] {
    return BIO_should_retry(stream.get()) &&
           await_socket(socket, BIO_should_write(stream.get()) ? POLLOUT : POLLIN, deadline, stop);
  };
  ERR_clear_error();
  const std::string request = fmt::format("GET {}{} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n",
                                          probe.path.starts_with('/') ? "" : "/", probe.path, probe.address);
  while (BIO_write(stream.get(), request.data(), static_cast<int>(request.size())) <= 0) {
    if (!may_retry()) return false;
  }
  std::string reply;
  while (!reply.contains('\n') && reply.size() < 4096) {
    std::array<char, 4096> piece{};
    const int count = BIO_read(stream.get(), piece.data(), piece.size());
    if (count > 0) reply.append(piece.data(), count);
    if (count <= 0 && !may_retry()) return false;
  }
  return reply.starts_with("HTTP/1.1 200") || reply.starts_with("HTTP/1.0 200");
}

bool probe_once(const NetworkNamespace& router, const Probe& probe, const std::stop_token& stop) {
  const auto socket =
      dial(router, probe_source, {.address = probe.address, .port = probe.port}, seconds_from_now(2), stop);
  return socket && (probe.protocol == "tcp" || answers_ok(socket->get(), probe, seconds_from_now(15), stop));
}

}  // namespace

Prober::Prober(const NetworkNamespace& router, const Probe& probe)
    : thread_([this, &router, probe](const std::stop_token& stop) {
        core::SystemClock clock;
        int failures = probe.threshold;
        do {
          failures = probe_once(router, probe, stop) ? 0 : std::min(failures + 1, probe.threshold);
          passes_ = failures < probe.threshold;
        } while (clock.sleep_for(std::chrono::seconds(1), stop));
      }) {}

}  // namespace azkctl::local::sandbox
