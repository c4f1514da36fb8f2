#include "clients/arm/client.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "clients/arm/failure.h"
#include "clients/arm/spare_marks.h"

namespace azkctl::arm {
namespace {

using namespace std::chrono_literals;

// An upgrade of a thousand nodes takes most of a day.
constexpr core::Duration longest_operation = 24h;

// How often a write is sent whose operation keeps failing on another's lock.
constexpr int most_attempts = 10;

std::string operation_name(const std::string& method, std::string_view path) {
  return fmt::format("{} {}", method, http::unescape(path.substr(0, path.find('?'))));
}

// A 404 for a subscription must not pass for "nothing exists yet".
bool is_absent(const http::Response& response) {
  if (response.status != 404) return false;
  const Failure failure = failure_of(response);
  return !failure.has("SubscriptionNotFound") && !failure.has("InvalidResourceType") &&
         !failure.has("InvalidResourceNamespace");
}

// A new group reaches ARM's other regions a moment later, and any of them may get the next request:
// github.com/hashicorp/terraform-provider-azurerm/issues/18268.
bool misses_new_group(const Call& call, const http::Response& response) {
  return call.method == "PUT" && response.status == 404 && failure_of(response).has("ResourceGroupNotFound");
}

Result<core::Document> body_of(const http::Response& response, const std::string& operation) {
  if (!response.ok()) return std::unexpected(error_of(failure_of(response), operation));
  if (core::trim(response.body).empty()) return core::Document();
  Result<Json> body = core::parse_json(response.body);
  if (!body)
    return fail(fmt::format("{}: the reply is {}", operation, body.error().message),
                "a proxy may be answering in Azure's place");
  return *std::move(body);
}

// Waits between polls: as long as Azure asks, or else a growing share of the time so far.
class Pacer {
 public:
  Pacer(Channel& channel, std::string operation)
      : channel_(channel), operation_(std::move(operation)), start_(channel.clock().now()) {}

  Result<> wait(std::optional<core::Duration> asked) {
    const core::Duration elapsed = channel_.clock().now() - start_;
    if (elapsed > longest_operation) return fail(operation_ + ": still running after 24 hours");
    const core::Duration own = std::clamp<core::Duration>(elapsed / 2, 100ms, 10s);
    return channel_.pause(asked.value_or(0s) > 0s ? *asked : own);
  }

  // Polls until `ended` says so, or the poll itself is refused.
  Result<http::Response> poll(const std::string& url, const http::Response& accepted,
                              bool (*ended)(const http::Response&)) {
    for (auto asked = retry_after(accepted);;) {
      TRY(wait(asked));
      http::Response response = TRY(channel_.exchange({.url = url}));
      if (!response.ok() || ended(response)) return response;
      asked = retry_after(response);
    }
  }

 private:
  Channel& channel_;
  std::string operation_;
  core::Time start_;
};

std::string status_of(const http::Response& poll) {
  return core::lower(core::text_at(core::parse_json(poll.body).value_or(nullptr), "/status"));
}

// Any other status means "running": AKS has a dozen.
bool has_final_status(const http::Response& poll) {
  const std::string status = status_of(poll);
  return status == "succeeded" || status == "failed" || status == "canceled";
}

bool is_no_longer_accepted(const http::Response& poll) { return poll.status != 202; }

// How a write ended: with a failure, or with the reply that holds its result, if there is one.
struct Ending {
  std::optional<Failure> failure;
  std::optional<http::Response> result;
  bool has_finished = false;  // An operation has said so.
};

// The headers decide whether a write is still running, never its status: an AKS upgrade answers 200.
Result<Ending> follow(Channel& channel, const Call& call, const http::Response& accepted) {
  Pacer pacer(channel, operation_name(call.method, call.path));
  const std::string status_url = http::header(accepted.headers, "Azure-AsyncOperation");
  const std::string result_url = http::header(accepted.headers, "Location");
  if (status_url.empty() && (result_url.empty() || accepted.status != 202)) return Ending{.result = accepted};

  const http::Response last = TRY(status_url.empty() ? pacer.poll(result_url, accepted, is_no_longer_accepted)
                                                     : pacer.poll(status_url, accepted, has_final_status));
  // Polling needs rights on the whole group, and old operations are forgotten. The resource itself still tells.
  if ((last.status == 403 || last.status == 404) && call.method != "POST") return Ending{};
  if (!last.ok() || (!status_url.empty() && status_of(last) != "succeeded")) {
    Failure failure = failure_of(last);
    if (failure.message.empty() && last.ok()) failure.message = "the operation ended as " + status_of(last);
    if (std::string id = failure_of(accepted).request_id; !id.empty()) failure.request_id = std::move(id);
    return Ending{.failure = std::move(failure)};
  }
  if (call.method == "POST" && !status_url.empty() && !result_url.empty()) {
    return Ending{.result = TRY(channel.exchange({.url = result_url}))};
  }
  return call.method == "POST" || call.method == "DELETE" ? Ending{.result = last} : Ending{.has_finished = true};
}

Result<core::Document> result_of(Client& client, const Call& call, const Ending& ending) {
  const std::string operation = operation_name(call.method, call.path);
  if (ending.failure) return std::unexpected(error_of(*ending.failure, operation));
  if (call.method == "POST") return body_of(*ending.result, operation);
  const bool deleting = call.method == "DELETE";
  if (deleting && ending.result && ending.result->status != 202) return core::Document();

  core::Document resource = ending.result && !deleting ? TRY(body_of(*ending.result, operation)) : core::Document();
  const engine::Status expected = deleting ? engine::Status::Absent : engine::Status::Succeeded;
  const auto read = [&] {
    return call.resting_state && ending.has_finished ? client.get(call.path)
                                                     : client.settle(call.path, call.resting_state.value_or(""));
  };
  if (engine::status_of(*resource) != engine::Status::Succeeded) resource = TRY(read());
  // A read may lag behind the operation.
  for (auto pause = 1s; engine::status_of(*resource) != expected && pause < 8s; pause *= 2) {
    TRY(client.channel().pause(pause));
    resource = TRY(read());
  }
  const engine::Status status = engine::status_of(*resource);
  if (status == expected || (status == engine::Status::Running && !deleting)) return resource;
  const std::string state = resource->is_null() ? "gone" : engine::state_of(*resource);
  return fail(fmt::format("{}: the resource is {} after the operation", operation, core::printable(state)));
}

// An action's name is the path's last word, as deleteMachines or reimageall.
bool deletes(const Call& call) {
  const std::string path = core::lower(call.path.substr(0, call.path.find('?')));
  const std::string action = call.method == "POST" ? path.substr(path.rfind('/') + 1) : "";
  return call.method == "DELETE" || action.starts_with("delete") || action.starts_with("reimage");
}

}  // namespace

Result<core::Document> Client::get(const std::string& path) { return with_lost_marks(TRY(get_as_it_is(path))); }

Result<core::Document> Client::with_lost_marks(const core::Document& body) {
  if (!may_have_lost_marks(*body)) return body;
  const core::Document expanded = TRY(get_as_it_is(path_with_spare_marks(ResourceId(core::text_at(*body, "/id")))));
  return with_marks_of(*expanded, *body);
}

Result<core::Document> Client::get_as_it_is(const std::string& path) {
  const http::Response response = TRY(channel_.exchange({.url = channel_.cloud().resource_manager + path}));
  if (is_absent(response)) return core::Document();
  return body_of(response, operation_name("GET", path));
}

Result<std::vector<core::Document>> Client::list(const std::string& path) {
  const std::string operation = operation_name("GET", path);
  std::vector<core::Document> items;
  std::set<std::string> visited;
  // A page may be empty and still have a link.
  for (std::string url = channel_.cloud().resource_manager + path; !url.empty();) {
    if (!visited.insert(url).second) return fail(operation + ": the pages of the reply link to each other in a circle");
    const http::Response response = TRY(channel_.exchange({.url = url}));
    if (visited.size() == 1 && is_absent(response)) break;
    const core::Document page = TRY(body_of(response, operation));
    for (const Json& item : core::list_at(*page, "/value")) items.push_back(TRY(with_lost_marks(item)));
    url = core::text_at(*page, "/nextLink");
  }
  return items;
}

Result<core::Document> Client::run(const Call& call) {
  if (!deletes(call)) return send(call);
  return fail(operation_name(call.method, call.path) + " has not passed the gate", core::report_the_bug);
}

Result<core::Document> Client::run(const Call& call, engine::Permit /*permit*/) { return send(call); }

Result<core::Document> Client::send(const Call& call) {
  const http::Request request{.method = call.method,
                              .url = channel_.cloud().resource_manager + call.path,
                              .headers = call.headers,
                              .body = call.body->is_null() ? "" : core::dump(*call.body)};
  const auto still_holds = [&]() -> Result<> {
    if (!call.made_from || *TRY(get(call.path)) == **call.made_from) return {};
    return fail(operation_name(call.method, call.path) + ": the resource has changed since azkctl read it",
                "run this again", changed_meanwhile);
  };
  for (int attempt = 1;; ++attempt) {
    if (attempt > 1) TRY(still_holds());
    const http::Response accepted = TRY(channel_.exchange(request, still_holds));
    if (call.method == "DELETE" && is_absent(accepted)) return core::Document();
    if (misses_new_group(call, accepted) && attempt < most_attempts) {
      TRY(channel_.pause(std::chrono::seconds(attempt)));
      continue;
    }
    if (!accepted.ok()) return body_of(accepted, operation_name(call.method, call.path));

    const Ending ending = TRY(follow(channel_, call, accepted));
    const bool lost_to_a_lock =
        ending.failure && ending.failure->status == 200 && remedy_for(*ending.failure) == Remedy::Wait;
    if (!lost_to_a_lock || attempt == most_attempts) return result_of(*this, call, ending);
    TRY(channel_.pause(10s));
  }
}

Result<core::Document> Client::settle(const std::string& path, std::string_view resting_state) {
  Pacer pacer(channel_, operation_name("GET", path));
  while (true) {
    core::Document resource = TRY(get(path));
    const engine::Status status = engine::status_of(*resource);
    const bool is_busy = status == engine::Status::Running || status == engine::Status::Deleting;
    if (!is_busy || engine::state_of(*resource) == resting_state) return resource;
    TRY(pacer.wait(std::nullopt));
  }
}

}  // namespace azkctl::arm
