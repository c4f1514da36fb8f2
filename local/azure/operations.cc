#include "local/azure/operations.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "base/pki/digest.h"
#include "local/azure/aks/node_image.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/compute/guest_tasks.h"
#include "local/azure/groups.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

// An operation is a record {name, target, phase, start, end, retryAfter, error?, action?, output?, tasks?, doomed?}
// beneath one of these keys. Times are milliseconds since 1970.
constexpr auto running_key = "/operations/running";
constexpr auto ended_key = "/operations/ended";

// An operation that nobody polls lasts at least this long, so that writes can collide at any time scale.
constexpr std::int64_t shortest_unpolled_ms = 1000;
constexpr std::int64_t remembered_ms = std::int64_t{24} * 3600 * 1000;

std::int64_t now_ms(const Subscription& subscription) { return subscription.now.time_since_epoch().count(); }

std::string time_text(const Json& operation, std::string_view pointer) {
  return timestamp(core::Time(core::Duration(core::integer_at(operation, pointer))));
}

std::string key_in(std::string_view parent_key, const Json& operation) {
  return fmt::format("{}/{}", parent_key, core::text_at(operation, "/name"));
}

ResourceId target_of(const Json& operation) { return parse_id(core::text_at(operation, "/target")); }
bool is_action(const Json& operation) { return core::flag_at(operation, "/action"); }

bool stops_cluster(const Json& operation) { return core::text_at(operation, "/phase") == "Stopping"; }
bool switches_power(const Json& operation) {
  return stops_cluster(operation) || core::text_at(operation, "/phase") == "Starting";
}

// Most actions leave their resource's state alone.
bool shows_in_state(const Json& operation) {
  return !is_action(operation) || switches_power(operation) ||
         core::text_at(operation, "/phase") == image_upgrade_phase;
}

// Azure signs its poll URLs, which makes them thousands of characters long. A client must send them back whole.
std::string signature_of(std::string_view name) {
  const std::string digest = pki::hex(pki::sha256(name));
  std::string signature;
  while (signature.size() < 3000) signature += digest;
  return signature;
}

http::Headers headers_of(const Subscription& subscription, const Call& call, const Json& operation) {
  const std::string name = core::text_at(operation, "/name");
  const ResourceId target = target_of(operation);
  const std::string query = fmt::format("?api-version={}&t={}&c={}", http::escape(call.parameter("api-version")),
                                        core::integer_at(operation, "/start"), signature_of(name));
  const std::string base = subscription.options.url + subscription_path();
  const std::string region = fmt::format("{}/providers/{}/locations/{}", base, target.provider(),
                                         core::text_at(*subscription.store.find(target.root), "/location"));
  http::Headers headers;
  if (target.is("resourceGroups")) {
    headers["Location"] = fmt::format("{}/operationresults/{}{}", base, name, query);
  } else if (target.provider() == "Microsoft.KubernetesConfiguration") {
    headers["Azure-AsyncOperation"] =
        fmt::format("{}{}/operations/{}{}", subscription.options.url, target.text, name, query);
  } else if (is_of_machines(target)) {
    headers["Azure-AsyncOperation"] = fmt::format("{}/operations/{}{}", region, name, query);
    if (deletes(operation) || is_action(operation)) {
      headers["Location"] = headers["Azure-AsyncOperation"] + "&monitor=true";
    }
  } else if (target.provider() == "Microsoft.Compute") {
    headers["Azure-AsyncOperation"] = fmt::format("{}/DiskOperations/{}{}", region, name, query);
    headers["Location"] = headers["Azure-AsyncOperation"] + "&monitor=true";
  } else {
    headers["Azure-AsyncOperation"] = fmt::format("{}/operations/{}{}", region, name, query);
    if (deletes(operation) || is_action(operation))
      headers["Location"] = fmt::format("{}/operationresults/{}{}", region, name, query);
  }
  if (operation.contains("retryAfter")) headers["Retry-After"] = core::text_at(operation, "/retryAfter");
  return headers;
}

// Fails the operation if its cluster's API never will serve.
void note_broken_api_server(const Subscription& subscription, Json& operation) {
  const core::Document cluster = subscription.store.find(target_of(operation).root);
  const auto server = subscription.api_servers.find(core::text_at(*cluster, "/properties/resourceUID"));
  if (server == subscription.api_servers.end() || server->second) return;
  operation["error"] = {{"code", "ControlPlaneNotReady"}, {"message", message_with_help(server->second.error())}};
}

// A cluster is not made until its API serves, and not gone until that has stopped.
bool awaits_api_server(const Subscription& subscription, Json& operation) {
  const ResourceId target = target_of(operation);
  if (!subscription.options.real_kubernetes || !target.is(cluster_type) || operation.contains("error")) return false;
  const auto server =
      subscription.api_servers.find(core::text_at(*subscription.store.find(target.text), "/properties/resourceUID"));
  operation["end"] = now_ms(subscription);
  const bool goes_down = deletes(operation) || stops_cluster(operation);
  if (server == subscription.api_servers.end()) return !goes_down;
  if (goes_down) return true;
  note_broken_api_server(subscription, operation);
  return false;
}

// An operation on a pool or a cluster lasts as long as the work on its nodes, and fails with that.
bool awaits_nodes(Subscription& subscription, Json& operation) {
  if (deletes(operation) || !shows_in_state(operation)) return false;
  const ResourceId target = target_of(operation);
  if (awaits_rollouts(subscription, target)) {
    note_broken_api_server(subscription, operation);
    if (!operation.contains("error")) return true;
  }
  if (const auto failure = conclude_rollouts(subscription, target, operation.contains("error"))) {
    operation["error"] = {{"code", failure->code}, {"message", failure->message}};
    operation["end"] = now_ms(subscription);
  }
  return false;
}

Answer<> carry_out(Subscription& subscription, const Json& operation) {
  const ResourceId target = target_of(operation);
  for (const Json& id : core::list_at(operation, "/doomed")) discard(subscription, parse_id(id.get<std::string>()));
  if (!shows_in_state(operation)) return {};
  if (!deletes(operation)) {
    if (target.is(cluster_type) || target.is(pool_type)) subscription.store.unset(target.text, "/properties/status");
    set_state(subscription, target, "Succeeded");
    return {};
  }
  if (target.is("resourceGroups")) return discard_group(subscription, target);
  TRY(check_unused(subscription, *subscription.store.find(target.text)));
  discard(subscription, target);
  return {};
}

void move_to_ended(Store& store, Json operation) {
  for (const auto* key : {"tasks", "doomed"}) operation.erase(key);
  store.erase(key_in(running_key, operation));
  const std::string key = key_in(ended_key, operation);
  store.put(key, std::move(operation));
}

void mark_failed(Subscription& subscription, const Json& operation) {
  for (const Json& id : core::list_at(operation, "/doomed"))
    set_state(subscription, parse_id(id.get<std::string>()), "Failed");
  // A group that could not be deleted shows Succeeded again.
  const ResourceId target = target_of(operation);
  if (!shows_in_state(operation)) return;
  set_state(subscription, target, target.is("resourceGroups") ? "Succeeded" : "Failed");
  if (target.is(cluster_type) || target.is(pool_type))
    subscription.store.set(target.text, "/properties/status/provisioningError", operation.at("error"));
}

void try_to_end(Subscription& subscription, const core::Document& running) {
  if (awaits_guests(subscription, core::list_at(*running, "/tasks"))) return;
  Json operation = *subscription.store.find(key_in(running_key, *running));  // Its guest tasks may have changed it.
  const ResourceId target = target_of(operation);
  if (operation.contains("tasks") && subscription.options.real_machines) operation["end"] = now_ms(subscription);
  if (!subscription.store.contains(target.text) && !deletes(operation)) {
    operation["error"] = {{"code", "Canceled"}, {"message", "The resource was deleted meanwhile."}};
  }
  if (awaits_api_server(subscription, operation) || awaits_nodes(subscription, operation)) return;
  if (!operation.contains("error")) {
    if (const Answer<> done = carry_out(subscription, operation); !done) {
      operation["error"] = {{"code", done.error().code}, {"message", done.error().message}};
    }
  }
  if (operation.contains("error")) mark_failed(subscription, operation);
  follow_root(subscription, target);
  move_to_ended(subscription.store, std::move(operation));
}

// Compute does not refuse a write to a machine or a scale set that is busy. It cancels the earlier operation, and the
// later one finishes its work. A deletion cancels the operations on all that lies beneath, too.
void preempt(Subscription& subscription, const Json& later) {
  const std::string id = core::text_at(later, "/target");
  for (const core::Document& running : running_operations(subscription.store)) {
    const std::string target = core::text_at(*running, "/target");
    if (deletes(*running) || (deletes(later) ? !is_within(target, id) : is_action(*running) || target != id)) continue;
    if (!deletes(later)) {
      for (const Json& key : core::list_at(*running, "/tasks")) subscription.effects.tasks.push_back(key);
      for (const Json& to_delete : core::list_at(*running, "/doomed"))
        subscription.effects.to_delete.push_back(to_delete);
    }
    Json operation = *running;
    operation["end"] = now_ms(subscription);
    operation["error"] = {{"code", "OperationPreempted"}, {"message", "A more recent operation has taken its place."}};
    move_to_ended(subscription.store, std::move(operation));
  }
}

void take_effects(Subscription& subscription, Json& operation) {
  const Effects effects = std::exchange(subscription.effects, {});
  if (effects.failure) operation["error"] = {{"code", effects.failure->code}, {"message", effects.failure->message}};
  if (!effects.to_delete.empty()) operation["doomed"] = effects.to_delete;
  if (effects.tasks.empty()) return;
  operation["tasks"] = effects.tasks;
  for (const std::string& key : effects.tasks) subscription.store.set(key, "/operation", operation["name"]);
  // A guest takes its time at any scale, and is not to be polled without a pause.
  if (subscription.options.real_machines && operation.value("retryAfter", "0") == "0") operation["retryAfter"] = "1";
}

void forget_old_operations(Subscription& subscription) {
  if (subscription.now < subscription.last_cleanup + std::chrono::minutes(10)) return;
  subscription.last_cleanup = subscription.now;
  for (const core::Document& old : subscription.store.below(ended_key)) {
    if (core::integer_at(*old, "/end") + remembered_ms < now_ms(subscription)) {
      subscription.store.erase(key_in(ended_key, *old));
    }
  }
}

// Ends the operation if it is due. Returns the operation, and whether it has ended.
Answer<std::pair<core::Document, bool>> poll(Subscription& subscription, const Call& call) {
  if (call.parameter("c") != signature_of(call.id.name)) {
    return refuse_at_gateway(400, "InvalidAsyncOperationUri",
                             "The operation's URL is not the one that was handed out.");
  }
  const core::Document running = subscription.store.find(fmt::format("{}/{}", running_key, call.id.name));
  if (!running->is_null() && core::integer_at(*running, "/end") <= now_ms(subscription)) {
    try_to_end(subscription, running);
  }
  const core::Document ended = subscription.store.find(fmt::format("{}/{}", ended_key, call.id.name));
  if (!ended->is_null()) return std::pair(ended, true);
  if (!running->is_null()) return std::pair(running, false);
  return refuse("NotFound", fmt::format("There is no operation {}.", call.id.name), 404);
}

}  // namespace

std::vector<core::Document> running_operations(const Store& store) { return store.below(running_key); }

bool deletes(const Json& operation) { return core::text_at(operation, "/phase") == "Deleting"; }

bool is_of_machines(const ResourceId& id) {
  const ResourceId root = parse_id(id.root);
  return root.is(machine_type) || root.is(scale_set_type);
}

http::Headers start_operation(Subscription& subscription, const Call& call, std::string_view phase) {
  const core::Document resource = subscription.store.find(call.method == "POST" ? call.id.parent() : call.id.text);
  const Json& table = *type_of(*resource).table;
  const double scale = subscription.options.time_scale;
  const std::string for_its_os = fmt::format("{} {}", phase, core::text_at(*resource, "/properties/osType"));
  const double seconds = table.at("seconds").value(for_its_os, table.at("seconds").value(phase, 1.0));

  Json operation = {{"name", pki::random_uuid()},
                    {"target", core::at(*resource, "/id")},
                    {"phase", phase},
                    {"start", now_ms(subscription)},
                    {"end", now_ms(subscription) + std::llround(seconds * scale * 1000)}};
  if (const Json& wait = core::at(table, "/retryAfter/" + call.method); wait.is_number()) {
    operation["retryAfter"] = std::to_string(std::llround(std::ceil(wait.get<double>() * scale)));
  }
  if (call.method == "POST") {
    operation["action"] = true;
  } else if (is_of_machines(call.id)) {
    preempt(subscription, operation);
  }
  take_effects(subscription, operation);
  if (const auto fault = trigger_fault(subscription.options.faults, Fault::Kind::Fail, call.method, call.id.text)) {
    operation["error"] = {{"code", fault->code}, {"message", fault->message}};
    conclude_rollouts(subscription, target_of(operation), true);
  }
  subscription.store.put(key_in(running_key, operation), operation);
  forget_old_operations(subscription);
  return headers_of(subscription, call, operation);
}

http::Headers running_deletion(const Subscription& subscription, const Call& call) {
  for (const core::Document& operation : running_operations(subscription.store)) {
    if (deletes(*operation) && core::equals_ignoring_case(core::text_at(*operation, "/target"), call.id.text)) {
      return headers_of(subscription, call, *operation);
    }
  }
  return {};
}

void conclude_effects(Subscription& subscription) {
  const Effects effects = std::exchange(subscription.effects, {});
  for (const std::string& id : effects.to_delete) discard(subscription, parse_id(id));
  awaits_guests(subscription, effects.tasks);
}

void note_in_operation(Store& store, std::string_view name, const std::string& key, Json value) {
  const std::string operation = fmt::format("{}/{}", running_key, name);
  if (!store.find(operation)->contains(key)) store.set(operation, "/" + key, std::move(value));
}

void advance_operations(Subscription& subscription) {
  std::vector<core::Document> due = running_operations(subscription.store);
  const auto end_of = [](const core::Document& operation) {
    return std::max(core::integer_at(*operation, "/end"),
                    core::integer_at(*operation, "/start") + shortest_unpolled_ms);
  };
  std::erase_if(due, [&](const core::Document& operation) { return end_of(operation) > now_ms(subscription); });
  std::ranges::sort(due, {}, end_of);
  for (const core::Document& operation : due) try_to_end(subscription, operation);
}

Answer<Reply> poll_status(Subscription& subscription, const Call& call) {
  if (call.parameter("monitor") == "true") return poll_result(subscription, call);
  const auto [operation, ended] = TRY(poll(subscription, call));
  Reply reply;
  Json status = {{"status", "InProgress"}};
  if (target_of(*operation).provider() != "Microsoft.Network") {
    status["name"] = call.id.name;
    status["startTime"] = time_text(*operation, "/start");
    if (ended) status["endTime"] = time_text(*operation, "/end");
  }
  if (!ended) {
    if (operation->contains("retryAfter")) reply.headers["Retry-After"] = core::text_at(*operation, "/retryAfter");
  } else if (operation->contains("error")) {
    const std::string code = core::text_at(*operation, "/error/code");
    status["status"] = code == "Canceled" || code == "OperationPreempted" ? "Canceled" : "Failed";
    status["error"] = operation->at("error");
  } else {
    status["status"] = "Succeeded";
    if (operation->contains("output")) status["properties"]["output"] = operation->at("output");
    // AKS is recorded ending a cluster's deletion with success and an error at once.
    if (deletes(*operation) && target_of(*operation).is(cluster_type)) {
      status["error"] = {{"code", "NotLatestOperation"}, {"message", "The cluster's goal state was not yet saved."}};
    }
  }
  reply.body = status;
  return reply;
}

Answer<Reply> poll_result(Subscription& subscription, const Call& call) {
  const auto [operation, ended] = TRY(poll(subscription, call));
  if (!ended) {
    Reply reply{.status = 202, .headers = headers_of(subscription, call, *operation)};
    reply.headers.erase("Azure-AsyncOperation");
    return reply;
  }
  if (operation->contains("error")) {
    return refuse(core::text_at(*operation, "/error/code"), core::text_at(*operation, "/error/message"), 409);
  }
  const ResourceId target = target_of(*operation);
  if (switches_power(*operation)) return Reply{.status = 204};
  if (!shows_in_state(*operation)) return Reply{.body = core::at(*operation, "/output")};
  if (deletes(*operation)) return Reply{.status = target.is("resourceGroups") || is_of_machines(target) ? 200 : 204};
  const core::Document resource = TRY(require(subscription, target));
  return Reply{.body = view(subscription, *resource)};
}

}  // namespace azkctl::local::azure
