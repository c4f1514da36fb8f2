#include "base/http/curl_transport.h"

#include <array>
#include <thread>

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/core/file.h"
#include "base/http/url.h"

namespace azkctl::http {
namespace {

// A loopback port, whose connections the test answers by hand.
class Listener {
 public:
  Listener() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(::bind(socket_.get(), generic, size) + ::listen(socket_.get(), 64) +
                  ::getsockname(socket_.get(), generic, &size),
              0);
    url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }

  core::Descriptor accept() const { return core::Descriptor(::accept(socket_.get(), nullptr, nullptr)); }

  // Returns the request, which must be small.
  std::string answer(const std::string& head, const std::function<std::string(const std::string&)>& body_for) const {
    const core::Descriptor connection = accept();
    std::array<char, 4096> buffer{};
    std::string request(buffer.data(), ::recv(connection.get(), buffer.data(), buffer.size(), 0));
    const std::string reply = "HTTP/1.1 " + head + "\r\nConnection: close\r\n\r\n" + body_for(request);
    EXPECT_EQ(::send(connection.get(), reply.data(), reply.size(), 0), reply.size());
    return request;
  }

  std::string url;

 private:
  core::Descriptor socket_{::socket(AF_INET, SOCK_STREAM, 0)};
};

std::string first_line(const std::string& request) { return request.substr(0, request.find('\r')); }

TEST(CurlTransport, EachOfManyThreadsGetsItsOwnReply) {
  const Listener listener;
  const auto transport = make_curl_transport({});
  std::vector<std::jthread> callers;
  callers.reserve(16);
  for (int i = 0; i < 16; ++i) {
    callers.emplace_back([&, path = "/" + std::to_string(i)] {
      EXPECT_EQ(transport->send({.url = listener.url + path}, {}).value().body, "GET " + path + " HTTP/1.1");
    });
  }
  for (int i = 0; i < 16; ++i) listener.answer("200 OK", first_line);
}

TEST(CurlTransport, ARedirectIsNotFollowed) {
  const Listener listener;
  const std::jthread server(
      [&] { listener.answer("302 Found\r\nlocation: " + listener.url + "/elsewhere", first_line); });

  const Response response = make_curl_transport({})->send({.url = listener.url}, {}).value();

  EXPECT_EQ(response.status, 302);
  EXPECT_EQ(header(response.headers, "Location"), listener.url + "/elsewhere");
}

TEST(CurlTransport, AStopEndsARequestThatGetsNoAnswer) {
  const Listener listener;
  std::stop_source stop;
  core::Descriptor held;
  const std::jthread server([&] {
    held = listener.accept();
    stop.request_stop();
  });

  EXPECT_EQ(make_curl_transport({})->send({.url = listener.url}, stop.get_token()).error().code,
            core::codes::interrupted);
}

TEST(CurlTransport, NoConnectionIsUsedAgainAfterATimeout) {
  const Listener listener;
  const Listener silent;
  core::Descriptor kept_open;
  const auto transport = make_curl_transport({});
  const std::jthread server([&] {
    constexpr std::string_view reply = "HTTP/1.1 204 No Content\r\n\r\n";
    kept_open = listener.accept();
    std::array<char, 4096> request{};
    EXPECT_GT(::recv(kept_open.get(), request.data(), request.size(), 0), 0);
    EXPECT_EQ(::send(kept_open.get(), reply.data(), reply.size(), 0), reply.size());
    listener.answer("200 OK", first_line);
  });

  EXPECT_EQ(transport->send({.url = listener.url}, {}).value().status, 204);
  EXPECT_FALSE(transport->send({.url = silent.url, .timeout = std::chrono::milliseconds(50)}, {}));
  EXPECT_EQ(transport->send({.url = listener.url, .timeout = std::chrono::seconds(20)}, {}).value().status, 200);
}

TEST(CurlTransport, AClosedPortIsUnreachable) {
  const std::string url = Listener().url;
  EXPECT_EQ(make_curl_transport({})->send({.url = url}, {}).error().code, core::codes::unreachable);
}

TEST(CurlTransport, AHeaderCannotCarryAnother) {
  const Listener listener;
  EXPECT_TRUE(make_curl_transport({})
                  ->send({.url = listener.url, .headers = {{"If-Match", "x\r\nHost: other"}}}, {})
                  .error()
                  .message.contains("control character"));
}

TEST(Url, AnOriginIsSchemeHostAndPort) {
  const Url own = parse_url("https://cloud.invalid").value();
  EXPECT_TRUE(parse_url("https://CLOUD.invalid:443/a?b").value().same_origin(own));
  for (const char* other : {"http://cloud.invalid", "https://cloud.invalid:444", "https://cloud.invalid.other.invalid",
                            "https://other.invalid#cloud.invalid"}) {
    EXPECT_FALSE(parse_url(other).value().same_origin(own)) << other;
  }
  EXPECT_FALSE(parse_url("https://cloud.invalid@other.invalid"));
}

TEST(Url, TextStaysOneSegment) {
  EXPECT_EQ(escape_path("/a b/c?d#e%"), "/a%20b/c%3Fd%23e%25");
  EXPECT_EQ(unescape(escape("é/&")), "é/&");
}

}  // namespace
}  // namespace azkctl::http
