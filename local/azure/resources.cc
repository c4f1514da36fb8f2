#include "local/azure/resources.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/conflicts.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/listing.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

bool is_of_aks(const ResourceId& id) { return id.is(cluster_type) || id.is(pool_type); }

// Network and Compute send their ETags as a header too. AKS has its own only in the body, and no recorded reply of a
// stable version has one. Without an ETag, the conditions are ignored.
Answer<> check_preconditions(const Subscription& subscription, const Call& call) {
  if (is_of_aks(call.id) && !call.is_of_a_preview()) return {};
  const Type& type = *find_type(call.id.type);
  const bool of_network = type.name.starts_with("Microsoft.Network/");
  const std::string pointer = of_network ? "/etag" : core::text_at(*type.table, "/etag");
  const bool exists = subscription.store.contains(call.id.text);
  const std::string etag = core::text_at(*subscription.store.find(of_network ? call.id.root : call.id.text), pointer);
  if (exists && etag.empty()) return {};

  const std::string expected = http::header(call.headers, "If-Match");
  if (exists && http::header(call.headers, "If-None-Match") == "*") {
    return refuse("PreconditionFailed", fmt::format("{} exists already.", call.id.text), 412);
  }
  if (expected.empty() || (exists && (expected == "*" || expected == etag || expected == '"' + etag + '"'))) return {};
  return std::unexpected(Refusal{.status = 412,
                                 .code = "PreconditionFailed",
                                 .message = fmt::format("{} is not the ETag of {}.", expected, call.id.text),
                                 .cause = type.has("counted") ? "" : "PreconditionFailedEtagMismatch"});
}

Answer<> check_may_change(const Subscription& subscription, const Call& call) {
  const Type& type = *find_type(call.id.type);
  const bool of_aks = parse_id(call.id.root).is(scale_set_type) && is_in_node_group(subscription.store, call.id);
  if (of_aks || type.has("owned") || (!type.table->contains("seconds") && call.id.is_child())) {
    return refuse("MethodNotAllowed", fmt::format("Only its owner writes a resource of type {}.", type.name), 405);
  }
  TRY(check_idle(subscription, call.id, call.method));
  return check_preconditions(subscription, call);
}

bool is_as_before(Json resource, const Json& before) {
  core::put(resource, state_pointer, "Succeeded");
  return resource == before;
}

Answer<Reply> store_and_start(Subscription& subscription, const Call& call, Json request) {
  const core::Document before = subscription.store.find(call.id.text);
  const bool is_new = before->is_null();
  request.erase("private");
  const core::Document stored = TRY(write(subscription, call.id, request));
  const Type& type = type_of(*stored);
  const bool at_once = is_new && type.table->contains("atOnce");
  const std::string state = at_once ? "Succeeded" : core::text_at(*stored, state_pointer);
  set_state(subscription, call.id, state);
  TRY(check_root(subscription, call.id));
  follow_root(subscription, call.id);

  Reply reply{.status = is_new ? 201 : 200};
  if (at_once) {
    reply.status = static_cast<int>(core::integer_at(*type.table, "/atOnce"));
  } else if (type.table->contains("seconds")) {
    const bool grows = core::integer_at(*stored, "/sku/capacity") > core::integer_at(*before, "/sku/capacity");
    reply.headers = start_operation(subscription, call, is_new ? "Creating" : grows ? "Scaling" : state);
    if (reply.headers.contains("Location")) reply.status = 202;
    // A machine is recorded answering a write that changes nothing with Updating, and with no operation to poll.
    if (call.id.is(machine_type) && is_as_before(*stored, *before)) reply.headers.clear();
  } else if (is_new) {
    reply.headers["Location"] = core::text_at(*stored, "/id");  // Of a finished resource: nothing to poll.
  }
  reply.body = view(subscription, *subscription.store.find(call.id.text));
  if (type.has("counted")) reply.headers["ETag"] = core::text_at(*reply.body, "/etag");
  return reply;
}

Json expanded(const Subscription& subscription, const Call& call, const Json& resource) {
  Json shown = view(subscription, resource);
  const auto observe = type_of(resource).steps.observe;
  if (observe != nullptr && !call.id.is(scale_set_type) &&
      core::contains_ignoring_case(call.parameter("$expand"), "instanceView")) {
    shown["properties"]["instanceView"] = observe(subscription, resource);
  }
  // Shown only on request: learn.microsoft.com/azure/virtual-machines/user-data.
  for (const char* pointer : {"/properties/userData", "/properties/virtualMachineProfile/userData"}) {
    if (const Json& data = written_at(resource, pointer); !data.is_null() && call.parameter("$expand") == "userData")
      core::put(shown, pointer, data);
  }
  return shown;
}

// Tag names ignore case. Deleting takes a tag away only if its value is the one given, or none is.
Answer<core::Document> changed_tags(Json tags, std::string_view operation, const Json& given) {
  TRY(check_tags(given));
  const auto is = [&](std::string_view name) { return core::equals_ignoring_case(operation, name); };
  if (!is("Replace") && !is("Merge") && !is("Delete")) {
    return refuse_at_gateway(400, "InvalidRequestContent", "operation must be Replace, Merge or Delete.");
  }
  if (is("Replace") || tags.is_null()) tags = Json::object();
  for (const auto& [name, value] : given.items()) {
    std::erase_if(tags.get_ref<Json::object_t&>(), [&](const auto& tag) {
      return core::equals_ignoring_case(tag.first, name) &&
             (!is("Delete") || core::text_at(value, "").empty() || value == tag.second);
    });
    if (!is("Delete")) tags[name] = value;
  }
  TRY(check_tags(tags));
  return tags;
}

}  // namespace

Answer<Reply> get_resource(Subscription& subscription, const Call& call) {
  if (call.id.is(instance_type) && !core::parse_integer(call.id.name)) {
    return refuse("InvalidParameter", "An instance's id must be a number.");
  }
  const core::Document resource = TRY(require(subscription, call.id));
  Reply reply{.body = expanded(subscription, call, *resource)};
  if (reply.body->contains("etag")) reply.headers["ETag"] = core::text_at(*reply.body, "/etag");
  return reply;
}

Answer<Reply> list_of_type(Subscription& subscription, const Call& call) {
  const std::string scope = call.id.is_child() ? call.id.parent() : call.id.scope;
  if (!call.id.group.empty()) TRY(require(subscription, parse_id(scope)));
  return list_page(subscription, call, subscription.store.below(scope, call.id.type));
}

Reply list_page(const Subscription& subscription, const Call& call, const std::vector<core::Document>& items) {
  Json page = *page_of(subscription, call, items, is_of_aks(call.id) ? LastPage::Empty : LastPage::Full).body;
  for (Json& item : page["value"]) item = as_listed(expanded(subscription, call, item));
  return {.body = std::move(page)};
}

Answer<Reply> get_instance_view(Subscription& subscription, const Call& call) {
  const core::Document resource = TRY(require(subscription, parse_id(call.id.parent())));
  return Reply{.body = type_of(*resource).steps.observe(subscription, *resource)};
}

Answer<Reply> put_resource(Subscription& subscription, const Call& call) {
  TRY(check_group_open(subscription, call.id));
  if (call.id.is_child() && !subscription.store.contains(call.id.parent())) TRY(require(subscription, call.id));
  TRY(require(subscription, parse_id(call.id.scope)));
  TRY(check_may_change(subscription, call));
  return store_and_start(subscription, call, *call.body);
}

// A merge patch, but for the tags, which it replaces whole. AKS takes nothing else from it.
Answer<Reply> patch_resource(Subscription& subscription, const Call& call) {
  const core::Document resource = TRY(require(subscription, call.id));
  if (call.id.is_child() && !type_of(*resource).table->contains("writeOnly")) {
    return refuse("MethodNotAllowed", "This child resource is changed by PUT.", 405);
  }
  TRY(check_group_open(subscription, call.id));
  TRY(check_may_change(subscription, call));
  Json request = call.id.is(cluster_type) ? *resource : view(subscription, *resource);
  if (!type_of(*resource).has("merges")) {
    for (const auto& [pointer, value] : core::at(*resource, "/private/written").items())
      core::put(request, pointer, value);
  }
  if (!call.id.is(cluster_type)) request.merge_patch(*call.body);
  if (call.body->contains("tags")) request["tags"] = call.body->at("tags");
  return store_and_start(subscription, call, std::move(request));
}

Answer<Reply> delete_resource(Subscription& subscription, const Call& call) {
  // Deleting what is absent succeeds, unless its parent or its group is absent too.
  const bool has_place = subscription.store.contains(call.id.is_child() ? call.id.parent() : call.id.scope);
  if (has_place && !subscription.store.contains(call.id.text)) return Reply{.status = 204};
  const core::Document resource = TRY(require(subscription, call.id));
  if (http::Headers headers = running_deletion(subscription, call); !headers.empty()) {
    return Reply{.status = 202, .headers = std::move(headers)};
  }
  TRY(check_may_change(subscription, call));
  TRY(check_unused(subscription, *resource));
  if (!type_of(*resource).table->contains("seconds")) {
    discard(subscription, call.id);
    return Reply{};
  }
  set_state(subscription, call.id, "Deleting");
  if (call.id.is_child()) TRY(check_root(subscription, call.id));
  return Reply{.status = 202, .headers = start_operation(subscription, call, "Deleting")};
}

Answer<Reply> serve_tags(Subscription& subscription, const Call& call) {
  const ResourceId owner = parse_id(call.id.scope);
  const core::Document resource = TRY(require(subscription, owner));
  if (!resource->contains("location"))
    return refuse_at_gateway(400, "TagsNotSupported", "This resource takes no tags.");

  core::Document tags = resource->value("tags", Json::object());
  if (call.method != "GET") {
    TRY(check_group_open(subscription, owner));
    TRY(check_idle(subscription, owner, call.method));
    const std::string operation = call.method == "PATCH" ? core::text_at(*call.body, "/operation") : "Replace";
    tags = TRY(changed_tags(*tags, operation, core::at(*call.body, "/properties/tags")));
    subscription.store.set(owner.text, "/tags", *tags);
    touch(subscription.store, owner);
    follow_root(subscription, owner);
  }
  return Reply{.body = Json{{"id", core::text_at(*resource, "/id") + "/providers/Microsoft.Resources/tags/default"},
                            {"name", "default"},
                            {"type", "Microsoft.Resources/tags"},
                            {"properties", {{"tags", *tags}}}}};
}

}  // namespace azkctl::local::azure
