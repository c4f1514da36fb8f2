#include "report/request_log.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/secrets/shown.h"
#include "config/choices.h"

namespace azkctl::report {
namespace {

constexpr std::size_t longest_body = 20'000;

constexpr auto plain_parameters =
    config::words("api-version", "$filter", "$expand", "labelSelector", "fieldSelector", "fieldManager", "dryRun");

constexpr auto plain_headers = config::words("if-match", "if-none-match", "etag", "retry-after", "x-ms-request-id",
                                             "x-ms-correlation-request-id", "x-ms-error-code");

// Beyond what a plan would show of a live resource.
constexpr auto plain_keys = config::words("code", "endTime", "etag", "eTag", "name", "startTime");

// An operation's URL is signed, in its query.
std::string masked_url(std::string_view url) {
  const std::size_t mark = url.find('?');
  if (mark == std::string_view::npos) return std::string(url);
  std::vector<std::string> parameters;
  for (const std::string_view parameter : core::split(url.substr(mark + 1), '&')) {
    const std::string_view name = parameter.substr(0, parameter.find('='));
    parameters.push_back(std::ranges::contains(plain_parameters, name) ? std::string(parameter)
                                                                       : fmt::format("{}={}", name, secrets::masked));
  }
  return fmt::format("{}?{}", url.substr(0, mark), core::join(parameters, "&"));
}

std::string headers_text(char direction, const http::Headers& headers) {
  std::string text;
  for (const auto& [name, value] : headers) {
    const std::string lowered = core::lower(name);
    if (std::ranges::contains(plain_headers, lowered) || lowered.starts_with("x-ms-ratelimit-"))
      text += fmt::format("  {} {}: {}\n", direction, name, core::printable(value));
  }
  return text;
}

std::string body_text(char direction, const std::string& body, const secrets::Redactor& redact) {
  if (body.empty()) return {};
  const Result<Json> parsed = core::parse_json(body);
  if (!parsed) return fmt::format("  {} ({} bytes that are not JSON)\n", direction, body.size());
  Json shown = secrets::without_free_text(*parsed, "");
  secrets::for_each_leaf(*parsed, "", [&](const std::string& pointer, const Json& leaf) {
    const bool is_of_the_resource = !pointer.contains("/properties/");
    if (pointer.starts_with("/error/") || (is_of_the_resource && !pointer.contains("/tags/") &&
                                           std::ranges::contains(plain_keys, pointer.substr(pointer.rfind('/') + 1))))
      core::put(shown, pointer, leaf);
  });
  // Redact before cutting, because the redactor cannot recognise part of a secret.
  const std::string text = core::printable(core::dump(redact.within(std::move(shown))));
  return fmt::format("  {} {:.{}}{}\n", direction, text, longest_body, text.size() > longest_body ? "..." : "");
}

class LoggingTransport final : public http::Transport {
 public:
  LoggingTransport(std::unique_ptr<http::Transport> inner, std::string resource_manager,
                   const secrets::Redactor& redact, core::Clock& clock, std::function<void(std::string_view)> write)
      : inner_(std::move(inner)),
        resource_manager_(std::move(resource_manager)),
        redact_(redact),
        clock_(clock),
        write_(std::move(write)) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    const core::Time start = clock_.now();
    Result<http::Response> response = inner_->send(request, stop);
    write_(fmt::format("debug: {} {} ms {}", core::timestamp(start), (clock_.now() - start).count(),
                       exchange_text(request, response, resource_manager_, redact_)));
    return response;
  }

 private:
  std::unique_ptr<http::Transport> inner_;
  std::string resource_manager_;
  const secrets::Redactor& redact_;
  core::Clock& clock_;
  std::function<void(std::string_view)> write_;
};

}  // namespace

std::string exchange_text(const http::Request& request, const Result<http::Response>& response,
                          std::string_view resource_manager, const secrets::Redactor& redact) {
  // The cause of a failure may quote the URL.
  std::string text = fmt::format("{} {} -> {}\n", request.method, core::printable(masked_url(request.url)),
                                 response ? std::to_string(response->status) : masked_url(response.error().message));
  // The login may be at the same host.
  const bool is_arm = core::lower(request.url).starts_with(core::lower(resource_manager) + "/subscriptions");
  text += headers_text('>', request.headers);
  if (is_arm) text += body_text('>', request.body, redact);
  if (!response) return text;
  text += headers_text('<', response->headers);
  // Azure hands out credentials in answer to a POST.
  if (is_arm && !(request.method == "POST" && response->ok())) text += body_text('<', response->body, redact);
  return text;
}

std::unique_ptr<http::Transport> with_log(std::unique_ptr<http::Transport> transport, std::string resource_manager,
                                          const secrets::Redactor& redact, core::Clock& clock,
                                          std::function<void(std::string_view)> write) {
  return std::make_unique<LoggingTransport>(std::move(transport), std::move(resource_manager), redact, clock,
                                            std::move(write));
}

}  // namespace azkctl::report
