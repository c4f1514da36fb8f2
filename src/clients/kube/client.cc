#include "clients/kube/client.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"

namespace azkctl::kube {
namespace {

bool needs_permit(const std::string& method, const std::string& path) {
  constexpr std::string_view secrets = "/api/v1/namespaces/kube-system/secrets/";
  const std::string secret = path.starts_with(secrets) ? path.substr(secrets.size()) : "";
  if (secret == "kubeadm-certs" || secret.starts_with("bootstrap-token-") || path.starts_with("/api/v1/nodes/"))
    return false;
  return method == "DELETE" || (method == "POST" && path.ends_with("/eviction"));
}

// Kubernetes gives all of these the reason Forbidden. For two of them, only its words tell them from the rest.
std::string code_of_forbidden(const Json& status) {
  const std::string words = core::text_at(status, "/message");
  if (core::text_at(status, "/details/causes/0/reason") == namespace_terminating) return namespace_terminating;
  if (words.contains("\" cannot ") && words.contains(" resource \"")) return no_access;
  return words.contains("serviceaccount \"default\" not found") ? no_default_account : "Forbidden";
}

class TokenTransport final : public http::Transport {
 public:
  TokenTransport(std::shared_ptr<http::Transport> inner, TokenSource source)
      : inner_(std::move(inner)), source_(std::move(source)) {}

  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    const auto send_with = [&](const core::Secret& token) {
      http::Request with_token = request;
      with_token.headers["Authorization"] = "Bearer " + token.reveal();
      return inner_->send(with_token, stop);
    };
    const core::Secret token = TRY(source_({}));
    Result<http::Response> response = send_with(token);
    if (!response || response->status != 401) return response;
    return send_with(TRY(source_(token)));
  }

 private:
  std::shared_ptr<http::Transport> inner_;
  TokenSource source_;
};

}  // namespace

bool is_denied(const Error& error) { return error.code == "Unauthorized" || error.code == no_access; }

Client::Client(std::shared_ptr<http::Transport> transport, std::string server, core::Secret token, std::stop_token stop)
    : transport_(std::move(transport)), server_(std::move(server)), token_(std::move(token)), stop_(std::move(stop)) {}

Client Client::brief(core::Duration timeout) const {
  Client copy = *this;
  copy.stop_ = {};
  copy.timeout_ = timeout;
  return copy;
}

Client Client::with_tokens(TokenSource source) const {
  Client copy = *this;
  copy.transport_ = std::make_shared<TokenTransport>(transport_, std::move(source));
  return copy;
}

Client Client::guarded() const {
  Client copy = *this;
  copy.is_guarded_ = true;
  return copy;
}

Client Client::permitted(const engine::Permit& /*permit*/) const {
  Client copy = *this;
  copy.is_guarded_ = false;
  return copy;
}

Result<Json> Client::get(const std::string& path) const { return send("GET", path); }

Result<Json> Client::find(const std::string& path) const {
  Result<Json> found = get(path);
  return !found && found.error().code == "NotFound" ? Json() : found;
}

Result<std::string> Client::get_text(const std::string& path) const {
  http::Request request{.url = server_ + path, .headers = {{"Accept", "text/plain, */*"}}, .timeout = timeout_};
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_.reveal();
  http::Response response = TRY(transport_->send(request, stop_));
  if (response.ok()) return std::move(response.body);
  return fail(fmt::format("Kubernetes answered GET {} with HTTP {}", path, response.status));
}

Result<Json> Client::list(const std::string& path) const {
  Json items = Json::array();
  TRY(for_each(path, [&](const Json& item) { items.push_back(item); }));
  return items;
}

Result<> Client::for_each(const std::string& path, const std::function<void(const Json&)>& visit) const {
  std::string next;
  do {
    const Json page = TRY(get(fmt::format("{}{}limit=500{}{}", path, path.contains('?') ? '&' : '?',
                                          next.empty() ? "" : "&continue=", http::escape(next))));
    for (const Json& item : core::list_at(page, "/items")) visit(item);
    next = core::text_at(page, "/metadata/continue");
  } while (!next.empty());
  return {};
}

Result<Json> Client::create(const std::string& path, const Json& object) const {
  return send("POST", path, core::dump(object));
}

Result<> Client::create_once(const std::string& path, const Json& object) const {
  const Result<Json> made = create(path, object);
  return made || made.error().code == "AlreadyExists" ? Result<>() : std::unexpected(made.error());
}

Result<Json> Client::merge_patch(const std::string& path, const Json& patch) const {
  return send("PATCH", path, core::dump(patch), "application/merge-patch+json");
}

Result<Json> Client::apply(const std::string& path, const Json& object, const std::string& manager,
                           bool dry_run) const {
  const std::string query = fmt::format("?fieldManager={}&force=true&fieldValidation=Strict{}", http::escape(manager),
                                        dry_run ? "&dryRun=All" : "");
  return send("PATCH", path + query, core::dump(object), "application/apply-patch+yaml");
}

Result<> Client::remove(const std::string& path) const {
  const auto reply = send("DELETE", path);
  if (!reply && reply.error().code != "NotFound") return std::unexpected(reply.error());
  return {};
}

Result<std::string> Client::certificate(core::Duration timeout) const {
  return TRY(transport_->send({.url = server_ + "/version", .timeout = timeout, .wants_certificate = true}, stop_))
      .certificate;
}

Result<Json> Client::send(const std::string& method, const std::string& path, const std::string& body,
                          const std::string& content_type) const {
  if (is_guarded_ && needs_permit(method, path))
    return fail(fmt::format("{} {} has not passed the gate", method, path), core::report_the_bug);
  http::Request request{.method = method,
                        .url = server_ + path,
                        .headers = {{"Accept", "application/json"}},
                        .body = body,
                        .timeout = timeout_};
  if (!body.empty()) request.headers["Content-Type"] = content_type;
  if (!token_.empty()) request.headers["Authorization"] = "Bearer " + token_.reveal();

  const http::Response response = TRY(transport_->send(request, stop_));
  auto reply = core::parse_json(response.body);
  if (response.ok() && reply) return reply;

  const Json status = reply.value_or(nullptr);
  std::string message = core::printable(core::text_at(status, "/message"));
  std::string reason = core::text_at(status, "/reason");
  if (message.empty()) message = fmt::format("Kubernetes answered {} {} with HTTP {}", method, path, response.status);
  // A refused eviction names its disruption budget only here.
  if (reason == "TooManyRequests") message += " " + core::printable(core::text_at(status, "/details/causes/0/message"));
  if (reason == "Forbidden") reason = code_of_forbidden(status);
  if (reason.empty() && response.status == 404) reason = "NotFound";
  if (reason.empty() && response.status > 500) reason = "ServiceUnavailable";
  return std::unexpected(Error{.message = message, .code = reason, .status = response.status});
}

Client connect(const Access& access, const std::stop_token& stop) {
  return {http::make_curl_transport(access.connection), access.server, access.token, stop};
}

}  // namespace azkctl::kube
