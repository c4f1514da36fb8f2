// Requests to a Kubernetes API server.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/core/json.h"
#include "base/core/secret.h"
#include "base/http/curl_transport.h"
#include "base/http/transport.h"

namespace azkctl::engine {
class Permit;
}  // namespace azkctl::engine

namespace azkctl::kube {

// Where a cluster's API is, and who we are to it.
struct Access {
  std::string server;  // As https://host:443.
  http::Connection connection;
  core::Secret token;
};

// The codes of the refusals that callers must tell from other ones with the reason Forbidden.
inline constexpr auto no_access = "NoAccess";
inline constexpr auto namespace_terminating = "NamespaceTerminating";
inline constexpr auto no_default_account = "NoDefaultAccount";  // A new namespace gets it a moment later.

// Whether the API server refused who we are or what we may do, and not the object.
bool is_denied(const Error& error);

// Gives a token that is valid now. `refused` is one that the server has just turned down, or else empty.
using TokenSource = std::function<Result<core::Secret>(const core::Secret& refused)>;

// Paths start with a slash and are already escaped. A refusal's error code is the Status's reason, as `NotFound`.
// It retries nothing itself: see `with_retries`. Safe to use from many threads.
class Client {
 public:
  Client(std::shared_ptr<http::Transport> transport, std::string server, core::Secret token, std::stop_token stop);

  // A copy whose requests have this timeout and ignore the stop token, so that they are sent even after an
  // interruption.
  Client brief(core::Duration timeout) const;

  // A copy that asks for a token before each request, for tokens that expire within a run.
  Client with_tokens(TokenSource source) const;

  // A copy that refuses to delete or evict, except for Nodes and the Secrets by which machines join.
  Client guarded() const;

  // A copy that may delete again.
  Client permitted(const engine::Permit& permit) const;

  Result<Json> get(const std::string& path) const;
  Result<Json> find(const std::string& path) const;  // Null if it does not exist, or its kind does not.
  Result<std::string> get_text(const std::string& path) const;

  // The items of every page.
  Result<Json> list(const std::string& path) const;

  // The same, holding only one page at a time.
  Result<> for_each(const std::string& path, const std::function<void(const Json&)>& visit) const;

  Result<Json> create(const std::string& path, const Json& object) const;
  Result<> create_once(const std::string& path, const Json& object) const;  // One that exists is no error.
  Result<Json> merge_patch(const std::string& path, const Json& patch) const;

  // Server-side apply, taking over fields from other managers. A dry run returns what would be stored.
  Result<Json> apply(const std::string& path, const Json& object, const std::string& manager,
                     bool dry_run = false) const;

  // What is gone already is no error.
  Result<> remove(const std::string& path) const;

  // The API server's own, in PEM.
  Result<std::string> certificate(core::Duration timeout) const;

  Result<Json> send(const std::string& method, const std::string& path, const std::string& body = {},
                    const std::string& content_type = "application/json") const;

 private:
  std::shared_ptr<http::Transport> transport_;
  std::string server_;
  core::Secret token_;
  std::stop_token stop_;
  core::Duration timeout_ = std::chrono::minutes(1);
  bool is_guarded_ = false;
};

Client connect(const Access& access, const std::stop_token& stop);

// It sends a request again for a few seconds, so a write may arrive twice. A refused eviction is an answer.
std::shared_ptr<http::Transport> with_retries(std::shared_ptr<http::Transport> transport, core::Clock& clock);

}  // namespace azkctl::kube
