#include "local/azure/other_types.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "local/azure/aks/cluster_links.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/listing.h"
#include "local/azure/records.h"
#include "local/azure/storage/accounts.h"
#include "local/azure/subscriptions.h"
#include "local/azure/vaults.h"

namespace azkctl::local::azure {
namespace {

constexpr auto prefix_type = "Microsoft.Network/publicIPPrefixes";

// No provider returns these.
void forget_secrets(Json& value) {
  if (value.is_object()) {
    std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& field) {
      const std::string key = core::lower(field.first);
      return key.ends_with("password") || key.ends_with("secret");
    });
  }
  if (!value.is_structured()) return;
  for (Json& item : value) forget_secrets(item);
}

Answer<> place_other(const Json& before, const ResourceId& id, Json& body) {
  std::string region = core::lower(core::text_at(body, "/location"));
  std::erase(region, ' ');
  if (const std::string old = core::text_at(before, "/location"); !old.empty() && old != region)
    return refuse_at_gateway(409, "InvalidResourceLocation", fmt::format("'{}' exists in {}.", id.name, old));
  if (region.empty()) {
    body.erase("tags");
    return {};
  }
  body["location"] = region;
  return check_tags(core::at(body, "/tags"));
}

// Of the types without tags, Azure's recordings show a time of creation on few.
void stamp_creation(const Subscription& subscription, const Json& before, const ResourceId& id, Json& body) {
  static constexpr auto stamped = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Microsoft.ApiManagement/service/subscriptions", "/properties/createdDate"},
      {"Microsoft.NotificationHubs/namespaces/authorizationRules", "/properties/createdTime"},
  });
  for (const auto& [type, pointer] : stamped) {
    if (id.is(type))
      core::put(body, pointer,
                before.is_null() ? fmt::format("{:%FT%TZ}", subscription.now) : core::text_at(before, pointer));
  }
}

// A few of the ways in which the recordings show a provider to answer with something else than it was sent.
void respell(const ResourceId& id, Json& body) {
  if (id.is("Microsoft.Sql/servers/outboundFirewallRules")) core::put(body, state_pointer, "Ready");
  if (id.is("Microsoft.ServiceBus/namespaces")) core::put(body, "/properties/zoneRedundant", true);
  if (const std::string version = core::text_at(body, "/properties/redisVersion");
      id.is("Microsoft.Cache/redis") && core::parse_integer(version))
    core::put(body, "/properties/redisVersion", version + ".0");
  if (id.is_child() && core::equals_ignoring_case(id.provider(), "Microsoft.DocumentDB")) {
    for (const char* key : {"location", "tags"}) body.erase(key);
  }
}

// From the upper half of 198.19.0.0/16, in steps of the largest size. Single addresses start at the bottom of the
// range.
void allocate_prefix(const Store& store, const Json& before, Json& body) {
  std::set<std::string> taken;
  for (const core::Document& other : store.below(all_subscriptions, prefix_type))
    taken.emplace(core::split(core::text_at(*other, "/properties/ipPrefix"), '/')[0]);
  core::Ipv4 first{0xC613'8000};
  while (taken.contains(fmt::to_string(first))) first.bits += 16;
  const std::string fresh = fmt::format("{}/{}", first, core::integer_at(body, "/properties/prefixLength", 28));
  core::put(body, "/properties/ipPrefix", core::at(before, "/properties/ipPrefix"));
  put_default(body, "/properties/ipPrefix", fresh);
}

// A zone's record sets have a type for each kind of record, and one list, "all".
Answer<Reply> list_children(Subscription& subscription, const Call& call) {
  TRY(require(subscription, parse_id(call.id.root)));
  const bool is_of_records = core::lower(call.id.type).ends_with("dnszones/all");
  std::vector<core::Document> children = subscription.store.below(call.id.parent(), is_of_records ? "" : call.id.type);
  std::erase_if(children, [&](const core::Document& child) {
    const ResourceId id = parse_id(core::text_at(*child, "/id"));
    return !id.is_child() || (is_of_records && id.is(zone_link_type));
  });
  return page_of(subscription, call, children);
}

Answer<Reply> put_other(Subscription& subscription, const Call& call) {
  Store& store = subscription.store;
  const ResourceId& id = call.id;
  if (!id.group.empty()) TRY(check_group_open(subscription, id));
  // Every account has its blob service.
  const std::string holder = id.is(container_type) ? id.root : id.is_child() ? id.parent() : id.scope;
  if (id.is_child() || !id.group.empty()) TRY(require(subscription, parse_id(holder)));
  const core::Document before = store.find(id.text);
  Json body = *call.body;
  body.erase("private");
  TRY(place_other(*before, id, body));
  body.update({{"id", id.text}, {"name", id.name}, {"type", id.type}});
  core::put(body, state_pointer, "Succeeded");
  forget_secrets(body["properties"]);
  stamp_creation(subscription, *before, id, body);
  respell(id, body);
  const Draft draft{.id = id, .request = *call.body, .before = *before, .body = body};
  TRY(shape_vault_or_its_user(subscription, draft));
  TRY(shape_storage(subscription, draft));
  if (id.is(prefix_type)) allocate_prefix(store, *before, body);
  if (id.is("Microsoft.Network/privateDnsZones") && core::at(body, "/tags").size() > 15)
    return refuse("BadRequest", "A private DNS zone holds up to 15 tags.");
  for (const std::string& reference : references_of(body)) {
    if (parse_id(reference).group.empty() || is_within(reference, id.text) || store.contains(reference)) continue;
    return refuse("InvalidResourceReference",
                  fmt::format("{} refers to {}, which does not exist.", id.text, reference));
  }
  store.put(id.text, body);
  return Reply{.status = before->is_null() ? 201 : 200, .body = body};
}

Answer<Reply> delete_other(Subscription& subscription, const Call& call) {
  Store& store = subscription.store;
  if (!store.contains(call.id.text)) return Reply{.status = 204};
  if (call.id.is(vault_key_type))
    return refuse("MethodNotAllowed", "Resource Manager's API has no DELETE for a key.", 405);
  if (!store.below(call.id.text, zone_link_type).empty())
    return refuse_at_gateway(409, "CannotDeleteResource",
                             fmt::format("{} has links, which must be deleted first.", call.id.text));
  store.erase(call.id.text);
  store.erase(blobs_key(call.id.text));
  return Reply{};
}

}  // namespace

bool is_of_another_type(const Call& call) {
  return find_type(call.id.type) == nullptr && call.id.provider().contains('.') && !call.id.root.empty() &&
         (call.id.name.empty() ? call.method == "GET" && call.id.is_child()
                               : call.method == "GET" || call.method == "PUT" || call.method == "DELETE");
}

Answer<Reply> serve_other_type(Subscription& subscription, const Call& call) {
  if (call.method == "PUT") return put_other(subscription, call);
  if (call.method == "DELETE") return delete_other(subscription, call);
  if (call.id.name.empty()) return list_children(subscription, call);
  return Reply{.body = TRY(require(subscription, call.id))};
}

}  // namespace azkctl::local::azure
