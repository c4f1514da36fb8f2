#include "local/azure/cloud.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/compute/guest_tasks.h"
#include "local/azure/compute/machine_report.h"
#include "local/azure/identity/access.h"
#include "local/azure/identity/login.h"
#include "local/azure/identity/roles.h"
#include "local/azure/offers.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"
#include "local/azure/request_faults.h"
#include "local/azure/request_log.h"
#include "local/azure/routes.h"
#include "local/azure/storage/blobs.h"
#include "local/azure/subscriptions.h"
#include "local/azure/throttling/throttle.h"

namespace azkctl::local::azure {
namespace {

Json without_key(Json value, const std::string& key) {
  if (value.is_object()) value.erase(key);
  for (Json& item : value) {
    if (item.is_structured()) item = without_key(std::move(item), key);
  }
  return value;
}

Json without_later_fields(Json body) {
  for (const char* key : {"sshAccess", "gatewayAPI", "gatewayAPIImplementations"})
    body = without_key(std::move(body), key);
  core::erase(body, "/properties/httpProxyConfig/enabled");
  if (core::at(body, "/value").is_array()) {
    for (Json& item : body["value"]) core::erase(item, "/properties/httpProxyConfig/enabled");
  }
  return body;
}

Error error_of(const Refusal& refusal) { return {.message = refusal.message, .code = refusal.code}; }

Answer<> put_at_once(Subscription& subscription, const ResourceId& id, Json body) {
  if (core::text_at(*subscription.store.find(id.text), state_pointer) == "Deleting") {
    return refuse("OperationNotAllowed", fmt::format("{} is being deleted.", id.text));
  }
  core::erase(body, "/private");
  try {
    TRY(write_at_once(subscription, id.text, body));
  } catch (const Json::exception&) {
    return refuse("InvalidRequestContent", "A field of the body has the wrong JSON type.");
  }
  if (id.provider() == "Microsoft.Network") TRY(check_root(subscription, id));
  forget_rollouts(subscription.store, id);
  conclude_effects(subscription);
  return {};
}

Answer<> remove_at_once(Subscription& subscription, const ResourceId& id) {
  TRY(check_unused(subscription, *subscription.store.find(id.text)));
  discard(subscription, id);
  if (id.is_child() && id.provider() == "Microsoft.Network") TRY(check_root(subscription, id));
  conclude_effects(subscription);
  return {};
}

}  // namespace

// The lock, and what stands between a request and its handler.
class Cloud::Gateway {
 public:
  Gateway(core::Clock& clock, Options options)
      : clock_(clock), throttle_(options.time_scale), subscription_{.options = std::move(options)} {
    const core::Document state = std::exchange(subscription_.options.state, {});
    for (const auto& [key, record] : state->items()) subscription_.store.put(key, record);
    subscription_.store.commit();
  }

  // Sole use of a subscription that has caught up with the clock. What is changed through it is committed at its end.
  class Transaction {
   public:
    explicit Transaction(Gateway& gateway) : lock_(gateway.mutex_), gateway_(gateway) {
      gateway.subscription_.now = gateway.clock_.now();
      advance_operations(gateway.subscription_);
      gateway.subscription_.effects = {};
      gateway.commit();
    }
    ~Transaction() { gateway_.commit(); }

    std::uint64_t revision() const { return gateway_.revision_; }
    Subscription& operator*() const { return gateway_.subscription_; }
    Subscription* operator->() const { return &gateway_.subscription_; }

   private:
    std::scoped_lock<std::mutex> lock_;
    Gateway& gateway_;
  };

  Result<http::Response> serve(const http::Request& request) {
    const Transaction transaction(*this);
    const std::string& base = subscription_.options.url;
    if (!request.url.starts_with(base + "/")) {
      return fail(fmt::format("the local cloud is {}, and nothing else is reachable", base), {},
                  core::codes::unreachable);
    }
    const std::string_view target = std::string_view(request.url).substr(base.size());
    const std::string_view path = target.substr(0, target.find('?'));
    const Call call{.method = request.method,
                    .id = parse_id(http::unescape(path)),
                    .query = parse_fields(target.substr(std::min(path.size() + 1, target.size()))),
                    .headers = request.headers,
                    .body = core::parse_json(request.body).value_or(nullptr)};

    if (path.starts_with(blob_root))
      return serve_blobs(subscription_, request, path.substr(blob_root.size()), call.query);
    const auto segments = core::split(path, '/');
    if (call.method == "POST" && path.ends_with("/oauth2/v2.0/token") && segments.size() == 5) {
      return response_of(issue_token(subscription_, segments[1], parse_fields(request.body)));
    }
    if (path.starts_with("/adfs/"))
      return response_of(serve_federation(subscription_, call.method, path, parse_fields(request.body)));
    if (call.method == "GET" && request.url.starts_with(token_issuer(base)))
      return response_of(describe_issuer(subscription_, path));
    if (call.method == "GET" && path == "/metadata/endpoints") return response_of(describe_endpoints(subscription_));
    if (call.method == "GET" && path == "/api/retail/prices") {
      const Answer<Reply> prices = list_prices(subscription_, call);
      return response_of(prices ? *prices : reply_of(prices.error(), ""));
    }
    return request_faults_.serve(subscription_, request, call, [&](const std::optional<Refusal>& refusal) {
      return response_of(manage(request, call, refusal));
    });
  }

 private:
  Reply manage(const http::Request& request, const Call& call, const std::optional<Refusal>& refusal) {
    const Answer<Reply> answer = refusal ? std::unexpected(*refusal) : admit_and_route(call);
    if (!answer) subscription_.store.roll_back();
    Reply reply = answer ? *answer : reply_of(answer.error(), call.id.provider());
    if (reply.status == 401) reply.headers["WWW-Authenticate"] = R"(Bearer error="invalid_token")";
    if (call.method == "HEAD") reply.body = {};
    if (core::equals_ignoring_case(call.id.provider(), "Microsoft.ContainerService")) {
      // AKS shows a field only from the version that brought it. These are in 2026-05-01, and not in 2025-07-01.
      if (call.parameter("api-version") < "2025-08-01") reply.body = without_later_fields(*reply.body);
      if (!call.is_of_a_preview()) reply.body = without_key(*reply.body, "eTag");
    }
    if (subscription_.options.on_request) subscription_.options.on_request(log_entry(request, call, reply.status));
    return reply;
  }

  Answer<Reply> admit_and_route(Call call) {
    call.caller =
        TRY(check_token(subscription_, http::header(call.headers, "Authorization"), subscription_.options.url));
    http::Headers remaining = TRY(throttle_.admit(call, subscription_.now));
    TRY(authorize(subscription_, call));
    if (call.method == "PUT" || call.method == "PATCH") {
      if (!core::contains_ignoring_case(http::header(call.headers, "Content-Type"), "application/json")) {
        return refuse_at_gateway(415, "UnsupportedMediaType", "The content type must be application/json.");
      }
      if (!call.body->is_object())
        return refuse_at_gateway(400, "InvalidRequestContent", "The body is no JSON object.");
    }
    try {
      Reply reply = TRY(route(subscription_, call));
      leave_out_unreadable(subscription_, call, reply);
      reply.headers.merge(remaining);
      return reply;
    } catch (const Json::exception&) {
      return refuse_at_gateway(400, "InvalidRequestContent", "A field of the body has the wrong JSON type.");
    }
  }

  void commit() {
    const Json changes = subscription_.store.commit();
    if (changes.empty()) return;
    ++revision_;
    if (subscription_.options.on_change) subscription_.options.on_change(changes);
  }

  std::mutex mutex_;
  core::Clock& clock_;
  Throttle throttle_;
  RequestFaults request_faults_;
  Subscription subscription_;
  std::uint64_t revision_ = 1;
};

Cloud::Cloud(core::Clock& clock, Options options) : gateway_(std::make_unique<Gateway>(clock, std::move(options))) {}

Cloud::~Cloud() = default;

Result<http::Response> Cloud::send(const http::Request& request, const std::stop_token& stop) {
  if (stop.stop_requested()) return core::interrupted();
  http::Response response = TRY(gateway_->serve(request));
  if (request.on_data) request.on_data(std::exchange(response.body, {}));
  return response;
}

void Cloud::add_fault(Fault fault) {
  const Gateway::Transaction transaction(*gateway_);
  transaction->options.faults.push_back(std::move(fault));
}

std::vector<core::Document> Cloud::resources(const std::string& type) {
  const Gateway::Transaction transaction(*gateway_);
  std::vector<core::Document> resources = transaction->store.below(all_subscriptions, type);
  for (core::Document& resource : resources) resource = view(*transaction, *resource);
  return resources;
}

core::Document Cloud::get(const std::string& id) {
  const Gateway::Transaction transaction(*gateway_);
  return view(*transaction, *transaction->store.find(id));
}

Result<core::Document> Cloud::put(const std::string& id, const Json& body) {
  const Gateway::Transaction transaction(*gateway_);
  const Answer<> done = put_at_once(*transaction, parse_id(id), body);
  if (done) return view(*transaction, *transaction->store.find(id));
  transaction->store.roll_back();
  return std::unexpected(error_of(done.error()));
}

Result<> Cloud::remove(const std::string& id) {
  const Gateway::Transaction transaction(*gateway_);
  if (!transaction->store.contains(id)) return {};
  const Answer<> done = remove_at_once(*transaction, parse_id(id));
  if (!done) transaction->store.roll_back();
  return done.transform_error(error_of);
}

void Cloud::attach(const std::string& cluster_uid, Result<ApiServer> server) {
  const Gateway::Transaction transaction(*gateway_);
  transaction->api_servers.insert_or_assign(cluster_uid, std::move(server));
}

void Cloud::detach(const std::string& cluster_uid) {
  const Gateway::Transaction transaction(*gateway_);
  transaction->api_servers.erase(cluster_uid);
}

std::vector<int> Cloud::deleted_instances(const std::string& pool_id) {
  const Gateway::Transaction transaction(*gateway_);
  return core::list_at(*transaction->store.find(pool_id), "/private/deleted").get<std::vector<int>>();
}

core::Document Cloud::rollout(const std::string& pool_id) {
  const Gateway::Transaction transaction(*gateway_);
  return core::at(*transaction->store.find(pool_id), rollout_pointer);
}

void Cloud::finish_instance(const std::string& pool_id, int instance) {
  const Gateway::Transaction transaction(*gateway_);
  note_instance_done(transaction->store, pool_id, instance);
}

void Cloud::end_rollout(const std::string& pool_id, const Result<>& outcome) {
  const Gateway::Transaction transaction(*gateway_);
  note_rollout_end(transaction->store, pool_id, outcome);
}

std::vector<Machine> Cloud::machines() {
  const Gateway::Transaction transaction(*gateway_);
  return report_machines(transaction->store);
}

void Cloud::booted(const std::string& machine_uid, Result<> outcome) {
  const Gateway::Transaction transaction(*gateway_);
  note_boot(*transaction, machine_uid, std::move(outcome));
}

void Cloud::set_powerless(std::set<std::string> machine_uids) {
  const Gateway::Transaction transaction(*gateway_);
  transaction->powerless = std::move(machine_uids);
}

http::Response Cloud::token_for(const Machine& machine, const http::Request& request) {
  const Gateway::Transaction transaction(*gateway_);
  return response_of(issue_machine_token(*transaction, machine, request));
}

std::vector<GuestJob> Cloud::guest_jobs() {
  const Gateway::Transaction transaction(*gateway_);
  return due_jobs(transaction->store);
}

void Cloud::finish(const std::string& job_uid, GuestOutcome outcome) {
  const Gateway::Transaction transaction(*gateway_);
  note_outcome(*transaction, job_uid, std::move(outcome));
}

std::uint64_t Cloud::revision() { return Gateway::Transaction(*gateway_).revision(); }

bool Cloud::permits(const std::string& principal, const std::string& action, const std::string& scope) {
  const Gateway::Transaction transaction(*gateway_);
  return is_permitted(transaction->store, principal, action, scope);
}

}  // namespace azkctl::local::azure
