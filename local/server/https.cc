#include "local/server/https.h"

#include <future>
#include <thread>

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 512
#include <fmt/format.h>
#include <httplib.h>
#include <unistd.h>

#include "base/core/file.h"
#include "local/azure/faults.h"
#include "local/server/peer_user.h"

namespace azkctl::local::server {
namespace {

constexpr std::size_t largest_request = std::size_t{4} << 20U;  // As Resource Manager's.

// In the form of the sign-in service, to which a client turns first.
constexpr auto other_user_refusal =
    R"({"error": "access_denied", "error_description": "A local cloud that boots machines serves only root."})";

// An open connection occupies a thread. The library's pool misses that it must grow when several connections arrive
// at once, and then leaves one waiting until another has been idle for five seconds.
class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    std::erase_if(connections_, [](const std::future<void>& each) {
      return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    connections_.push_back(std::async(std::launch::async, std::move(serve)));
    return true;
  }

  void shutdown() override { connections_.clear(); }

 private:
  std::vector<std::future<void>> connections_;
};

class Listener final : public HttpsServer {
 public:
  Listener(http::Transport& transport, int port, std::string url, std::unique_ptr<httplib::Server> server,
           Clients clients)
      : transport_(transport), port_(port), clients_(clients), url_(std::move(url)), server_(std::move(server)) {
    server_->new_task_queue = [] { return new ThreadPerConnection; };
    server_->set_tcp_nodelay(true).set_keep_alive_max_count(100'000).set_payload_max_length(largest_request);
    // The library's default is SO_REUSEPORT, with which two clouds could share a port unnoticed.
    server_->set_socket_options([](socket_t socket) {
      const int reuse = 1;
      ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    });
    const httplib::Server::Handler relay = std::bind_front(&Listener::relay, this);
    server_->Get(".*", relay).Put(".*", relay).Post(".*", relay).Patch(".*", relay).Delete(".*", relay);
  }

  ~Listener() override {
    closing_.request_stop();
    server_->stop();
  }

  Result<> start() {
    if (!server_->bind_to_port("127.0.0.1", port_)) return core::fail_with_errno("listen on", url_);
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    server_->wait_until_ready();
    return {};
  }

 private:
  void relay(const httplib::Request& request, httplib::Response& response) {
    // After a DELETE with no Content-Length, cpp-httplib 0.43 would drain the connection's next request as its body.
    const_cast<httplib::Request&>(request).body_consumed_ = true;
    if (clients_ == Clients::OwnUser &&
        user_at(request.remote_addr.c_str(), request.remote_port, port_) != ::geteuid()) {
      response.status = 403;
      response.set_content(other_user_refusal, "application/json");
      return;
    }
    http::Response answer = transport_
                                .send({.method = request.method,
                                       .url = url_ + request.target,
                                       .headers = {request.headers.begin(), request.headers.end()},
                                       .body = request.body},
                                      {})
                                .value_or(http::Response{.status = 400});
    if (const auto silence = core::parse_integer(http::header(answer.headers, azure::break_header))) {
      // A body that is promised and not delivered makes the library close the connection.
      std::ignore = core::SystemClock().sleep_for(std::chrono::seconds(*silence), closing_.get_token());
      response.set_content_provider(1, "application/json",
                                    [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
      return;
    }
    response.status = answer.status;
    response.body = std::move(answer.body);
    for (const auto& [name, value] : answer.headers) response.set_header(name, value);
  }

  http::Transport& transport_;
  int port_;
  Clients clients_;
  std::string url_;
  std::stop_source closing_;
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

}  // namespace

std::string loopback_url(int port) { return fmt::format("https://127.0.0.1:{}", port); }

Result<std::unique_ptr<HttpsServer>> serve_https(http::Transport& transport, int port, const pki::Identity& identity,
                                                 Clients clients) {
  const httplib::SSLServer::PemMemory pem{.cert_pem = identity.certificate.data(),
                                          .cert_pem_len = identity.certificate.size(),
                                          .key_pem = identity.key.reveal().data(),
                                          .key_pem_len = identity.key.reveal().size()};
  auto listener = std::make_unique<Listener>(transport, port, loopback_url(port),
                                             std::make_unique<httplib::SSLServer>(pem), clients);
  TRY(listener->start());
  return listener;
}

std::string plain_loopback_url(int port) { return fmt::format("http://127.0.0.1:{}", port); }

Result<std::unique_ptr<HttpsServer>> serve_http(http::Transport& transport, int port) {
  auto listener = std::make_unique<Listener>(transport, port, plain_loopback_url(port),
                                             std::make_unique<httplib::Server>(), Clients::AnyUser);
  TRY(listener->start());
  return listener;
}

}  // namespace azkctl::local::server
