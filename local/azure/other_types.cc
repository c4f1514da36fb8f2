#include "local/azure/other_types.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_links.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/listing.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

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
    return turn_away(409, "InvalidResourceLocation", fmt::format("'{}' exists in {}.", id.name, old));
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
  if (id.is_child() || !id.group.empty()) TRY(require(subscription, parse_id(id.is_child() ? id.parent() : id.scope)));
  const core::Document before = store.find(id.text);
  Json body = *call.body;
  body.erase("private");
  TRY(place_other(*before, id, body));
  body.update({{"id", id.text}, {"name", id.name}, {"type", id.type}});
  core::put(body, state_pointer, "Succeeded");
  forget_secrets(body["properties"]);
  stamp_creation(subscription, *before, id, body);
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
  if (!store.below(call.id.text, zone_link_type).empty())
    return turn_away(409, "CannotDeleteResource",
                     fmt::format("{} has links, which must be deleted first.", call.id.text));
  store.erase(call.id.text);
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
