#include "base/http/curl_transport.h"

#include <array>
#include <future>
#include <mutex>
#include <thread>

#include <curl/curl.h>
#include <fmt/format.h>

#include "base/http/libcurl.h"
#include "base/http/url.h"

namespace azkctl::http {
namespace {

constexpr long connect_timeout_ms = 15'000;
constexpr long most_connections = 32;
constexpr std::size_t largest_reply = std::size_t{256} << 20U;

// One request on its way. It lives on the stack of the thread that waits for it.
struct Transfer {
  const Request& request;
  const std::stop_token& stop;
  LibcurlOwner<CURL, FreeEasyHandle> handle{LIBCURL(curl_easy_init)()};
  LibcurlOwner<curl_slist> headers;
  LibcurlOwner<curl_slist> connect_to;
  std::array<char, CURL_ERROR_SIZE> detail{};
  Response response;
  std::promise<Result<Response>> outcome;
};

void set_option(CURL* handle, CURLoption option, auto value) { LIBCURL(curl_easy_setopt)(handle, option, value); }

std::size_t receive_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.request.on_data) {
    transfer.request.on_data({data, size});
  } else {
    transfer.response.body.append(data, size);
  }
  return transfer.response.body.size() <= largest_reply ? size : CURL_WRITEFUNC_ERROR;
}

void set_pem(CURL* handle, CURLoption option, std::string pem) {
  curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
  if (!pem.empty()) set_option(handle, option, &blob);
}

void set_connection(CURL* handle, const Connection& connection) {
  set_option(handle, CURLOPT_PROTOCOLS_STR, "https,http");
  set_option(handle, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  set_option(handle, CURLOPT_NOSIGNAL, 1L);
  set_option(handle, CURLOPT_PIPEWAIT, 1L);
  set_option(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  set_option(handle, CURLOPT_QUICK_EXIT, 1L);  // Ctrl-C does not wait for a name lookup.
  set_option(handle, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
  set_option(handle, CURLOPT_PROXY, connection.proxy.url.c_str());
  set_option(handle, CURLOPT_NOPROXY, connection.proxy.bypass.c_str());
  set_option(handle, CURLOPT_CAPATH, nullptr);
  if (!connection.ca_file.empty()) {
    set_option(handle, CURLOPT_CAINFO, connection.ca_file.c_str());
    set_option(handle, CURLOPT_PROXY_CAINFO, connection.ca_file.c_str());
  }
  if (!connection.ca_pem.empty()) set_option(handle, CURLOPT_CAINFO, nullptr);
  set_pem(handle, CURLOPT_CAINFO_BLOB, connection.ca_pem);
  set_pem(handle, CURLOPT_SSLCERT_BLOB, connection.client_certificate_pem);
  set_pem(handle, CURLOPT_SSLKEY_BLOB, connection.client_key_pem.reveal());
}

Result<> set_request(Transfer& transfer) {
  const Request& request = transfer.request;
  const auto add_header = [&](const std::string& line) {
    transfer.headers.reset(LIBCURL(curl_slist_append)(transfer.headers.release(), line.c_str()));
  };
  for (const auto& [name, value] : request.headers) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (line != core::printable(line)) return fail(fmt::format("the {} header holds a control character", name));
    add_header(line);
  }
  add_header("Expect:");

  CURL* handle = transfer.handle.get();
  set_option(handle, CURLOPT_URL, request.url.c_str());
  set_option(handle, CURLOPT_PATH_AS_IS, 1L);
  set_option(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set_option(handle, CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  if (!request.body.empty() || request.method == "POST" || request.method == "PUT") {
    set_option(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set_option(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set_option(handle, CURLOPT_HTTPHEADER, transfer.headers.get());
  set_option(handle, CURLOPT_USERAGENT, "azkctl");
  set_option(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
  set_option(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  set_option(handle, CURLOPT_CERTINFO, request.wants_certificate ? 1L : 0L);
  set_option(handle, CURLOPT_FRESH_CONNECT, request.wants_certificate ? 1L : 0L);
  set_option(handle, CURLOPT_SSL_SESSIONID_CACHE, request.wants_certificate ? 0L : 1L);
  set_option(handle, CURLOPT_ERRORBUFFER, transfer.detail.data());
  set_option(handle, CURLOPT_WRITEFUNCTION, receive_body);
  set_option(handle, CURLOPT_WRITEDATA, &transfer);
  return {};
}

std::string certificate_of(CURL* handle) {
  constexpr std::string_view key = "Cert:";
  curl_certinfo* chain = nullptr;
  if (LIBCURL(curl_easy_getinfo)(handle, CURLINFO_CERTINFO, &chain) != CURLE_OK || chain->num_of_certs == 0) return {};
  for (const curl_slist* entry = chain->certinfo[0]; entry != nullptr; entry = entry->next) {
    if (const std::string_view text = entry->data; text.starts_with(key)) return std::string(text.substr(key.size()));
  }
  return {};
}

Result<Response> response_of(Transfer& transfer, CURLcode code) {
  if (code == CURLE_ABORTED_BY_CALLBACK) return core::interrupted();
  if (code != CURLE_OK) {
    const std::string host = parse_url(transfer.request.url).value_or(Url{.host = "the server"}).host;
    const std::string cause = transfer.detail[0] != '\0' ? transfer.detail.data() : LIBCURL(curl_easy_strerror)(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE || code == CURLE_SSL_CERTPROBLEM) {
      return fail(fmt::format("cannot verify the connection to {}: {}", host, cause),
                  "behind a proxy that inspects TLS, set SSL_CERT_FILE to a bundle that holds its certificate");
    }
    return fail(fmt::format("cannot reach {}: {}", host, cause), {}, core::codes::unreachable);
  }
  CURL* handle = transfer.handle.get();
  long status = 0;
  LIBCURL(curl_easy_getinfo)(handle, CURLINFO_RESPONSE_CODE, &status);
  transfer.response.status = static_cast<int>(status);
  transfer.response.certificate = certificate_of(handle);
  for (curl_header* each = nullptr;
       (each = LIBCURL(curl_easy_nextheader)(handle, CURLH_HEADER, -1, each)) != nullptr;) {
    transfer.response.headers[each->name] = each->value;
  }
  return std::move(transfer.response);
}

class CurlTransport final : public Transport {
 public:
  explicit CurlTransport(Connection connection) : connection_(std::move(connection)) {}

  Result<Response> send(const Request& request, const std::stop_token& stop) override {
    if (stop.stop_requested()) return core::interrupted();
    Transfer transfer{.request = request, .stop = stop};
    set_connection(transfer.handle.get(), connection_);
    if (!connection_.tunnel.empty()) {
      transfer.connect_to.reset(LIBCURL(curl_slist_append)(nullptr, ("::" + connection_.tunnel).c_str()));
      set_option(transfer.handle.get(), CURLOPT_CONNECT_TO, transfer.connect_to.get());
    }
    TRY(set_request(transfer));
    std::future<Result<Response>> outcome = transfer.outcome.get_future();
    {
      const std::scoped_lock lock(mutex_);
      arrived_.push_back(&transfer);
    }
    wake();
    const std::stop_callback on_stop(stop, [this] { wake(); });
    return outcome.get();
  }

 private:
  void wake() { LIBCURL(curl_multi_wakeup)(multi_.get()); }

  // Only this thread touches the multi handle and the transfers in it.
  void run(const std::stop_token& closing) {
    const std::stop_callback on_close(closing, [this] { wake(); });
    // Without HTTP/2, a burst would open a connection for each request, and a lull would close nearly all again.
    LIBCURL(curl_multi_setopt)(multi_.get(), CURLMOPT_MAX_HOST_CONNECTIONS, most_connections);
    LIBCURL(curl_multi_setopt)(multi_.get(), CURLMOPT_MAXCONNECTS, 2 * most_connections);
    while (!closing.stop_requested()) {
      admit_arrivals();
      int ignored = 0;
      LIBCURL(curl_multi_perform)(multi_.get(), &ignored);
      while (const CURLMsg* message = LIBCURL(curl_multi_info_read)(multi_.get(), &ignored)) {
        finish(message->easy_handle, message->data.result);
      }
      for (const auto& [handle, transfer] : std::map(active_)) {
        if (transfer->stop.stop_requested()) finish(handle, CURLE_ABORTED_BY_CALLBACK);
      }
      LIBCURL(curl_multi_poll)(multi_.get(), nullptr, 0, 1000, nullptr);
    }
  }

  void admit_arrivals() {
    const std::scoped_lock lock(mutex_);
    for (Transfer* transfer : std::exchange(arrived_, {})) {
      active_[transfer->handle.get()] = transfer;
      LIBCURL(curl_multi_add_handle)(multi_.get(), transfer->handle.get());
    }
  }

  void finish(CURL* handle, CURLcode code) {
    LIBCURL(curl_multi_remove_handle)(multi_.get(), handle);
    // HTTP/2 would send the next request down the same connection, though the machine at its end may be gone.
    if (code == CURLE_OPERATION_TIMEDOUT)
      LIBCURL(curl_multi_setopt)(multi_.get(), CURLMOPT_NETWORK_CHANGED, CURLMNWC_CLEAR_CONNS);
    Transfer& transfer = *active_.extract(handle).mapped();
    Result<Response> response = response_of(transfer, code);
    // Freed on this thread: the handle still shares parts with the pooled connection, and libcurl counts them unlocked.
    transfer.handle.reset();
    // Moved out first: the waiter destroys the transfer as soon as it has the value.
    std::promise<Result<Response>> outcome = std::move(transfer.outcome);
    outcome.set_value(std::move(response));
  }

  Connection connection_;
  LibcurlOwner<CURLM, FreeMultiHandle> multi_{LIBCURL(curl_multi_init)()};
  std::mutex mutex_;
  std::vector<Transfer*> arrived_;
  std::map<CURL*, Transfer*> active_;
  std::jthread thread_{[this](const std::stop_token& closing) { run(closing); }};
};

}  // namespace

std::unique_ptr<Transport> make_curl_transport(Connection connection) {
  [[maybe_unused]] static const CURLcode initialised = LIBCURL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  return std::make_unique<CurlTransport>(std::move(connection));
}

}  // namespace azkctl::http
