#include "local/azure/groups.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/catalog.h"
#include "local/azure/draft.h"
#include "local/azure/listing.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

// Only these are in Resource Manager's own lists: no child resource and no role assignment.
std::vector<core::Document> tracked_in(const Store& store, std::string_view scope) {
  std::vector<core::Document> resources = store.below(scope);
  std::erase_if(resources, [](const core::Document& resource) {
    const std::string type = core::text_at(*resource, "/type");
    return !resource->contains("location") || type == group_type || std::ranges::count(type, '/') > 1;
  });
  return resources;
}

bool has_listed_value(const Json& resource, const std::string& field, const std::string& value) {
  if (field.starts_with("tag")) {
    return std::ranges::any_of(core::at(resource, "/tags").items(), [&](const auto& tag) {
      return field == "tagname" ? core::equals_ignoring_case(tag.key(), value) : tag.value() == value;
    });
  }
  if (field == "resourcegroup")
    return core::contains_ignoring_case(core::text_at(resource, "/id") + "/", "/resourceGroups/" + value + "/");
  return core::equals_ignoring_case(core::text_at(resource, field == "resourcetype" ? "/type" : "/" + field), value);
}

Answer<std::vector<core::Document>> filtered(const Call& call, std::vector<core::Document> items) {
  const Filter filter =
      TRY(Filter::parse(call.parameter("$filter"), "name location resourcegroup resourcetype tagname tagvalue"));
  std::erase_if(items, [&](const core::Document& item) {
    return !filter.accepts(std::bind_front(has_listed_value, std::cref(*item)));
  });
  return items;
}

Answer<core::Document> new_group(const Call& call) {
  const std::string location = core::text_at(*call.body, "/location");
  const Region* region = find_region(location);
  if (region == nullptr) {
    return refuse_at_gateway(400, location.empty() ? "LocationRequired" : "LocationNotAvailableForResourceGroup",
                             fmt::format("There is no region '{}'.", location));
  }
  if (!is_group_name(call.id.name, 90)) {
    return refuse_at_gateway(400, "InvalidResourceGroup",
                             fmt::format("'{}' is no name for a resource group.", call.id.name));
  }
  return group_record(group_of(call.id), region->name);
}

}  // namespace

Answer<Reply> get_subscription(Subscription& subscription, const Call& call) {
  const auto described = [](const char* id, const char* name) {
    return Json{{"id", fmt::format("{}/{}", all_subscriptions, id)},
                {"subscriptionId", id},
                {"tenantId", tenant_id},
                {"displayName", name},
                {"authorizationSource", "RoleBased"},
                {"state", "Enabled"}};
  };
  const Json usual = described(subscription_id, subscription_name);
  const Json hubs = described(hub_subscription_id, "Local hub");
  if (!call.id.name.empty()) return Reply{.body = is_of_hub(call.id) ? hubs : usual};
  return Reply{.body = Json{{"value", subscription.options.two_subscriptions ? Json::array({usual, hubs})
                                                                             : Json::array({usual})}}};
}

Answer<Reply> list_groups(Subscription& subscription, const Call& call) {
  const auto groups = TRY(filtered(call, subscription.store.below(subscription_of(call.id), group_type)));
  return page_of(subscription, call, groups);
}

Answer<Reply> list_resources(Subscription& subscription, const Call& call) {
  if (!call.id.group.empty()) TRY(require(subscription, parse_id(call.id.parent())));
  std::vector<core::Document> items = TRY(filtered(call, tracked_in(subscription.store, call.id.parent())));
  // A filter by tag leaves the tags out: https://learn.microsoft.com/rest/api/resources/resources/list
  const bool by_tag = core::contains_ignoring_case(call.parameter("$filter"), "tagName");
  for (core::Document& item : items) {
    Json summary = as_listed(*item);
    if (const std::string& type = type_of(summary).name; !type.empty()) summary["type"] = type;
    if (core::contains_ignoring_case(call.parameter("$expand"), "provisioningState")) {
      summary["provisioningState"] = core::at(summary, state_pointer);
    }
    for (const auto* key : {"properties", "private", "etag", "eTag"}) summary.erase(key);
    if (by_tag) summary.erase("tags");
    item = std::move(summary);
  }
  return page_of(subscription, call, items, LastPage::Empty);
}

Answer<Reply> head_group(Subscription& subscription, const Call& call) {
  return Reply{.status = subscription.store.contains(call.id.text) ? 204 : 404};
}

Answer<Reply> put_group(Subscription& subscription, const Call& call) {
  const core::Document before = subscription.store.find(call.id.text);
  if (!before->is_null() || call.method == "PATCH") TRY(check_group_open(subscription, call.id));
  TRY(check_tags(core::at(*call.body, "/tags")));

  Json group = *before;
  if (call.method == "PUT") {
    group = *TRY(new_group(call));
    if (!before->is_null() && before->at("location") != group["location"]) {
      return refuse_at_gateway(409, "InvalidResourceGroupLocation",
                               fmt::format("The resource group '{}' exists already, in {}.", call.id.name,
                                           core::text_at(*before, "/location")));
    }
  }
  for (const auto* key : {"tags", "managedBy"}) {
    if (const Json& given = core::at(*call.body, core::child_pointer("", key)); !given.is_null()) group[key] = given;
  }
  subscription.store.put(call.id.text, group);
  return Reply{.status = before->is_null() ? 201 : 200, .body = group};
}

Answer<Reply> delete_group(Subscription& subscription, const Call& call) {
  TRY(require(subscription, call.id));
  http::Headers headers = running_deletion(subscription, call);
  if (headers.empty()) {
    set_state(subscription, call.id, "Deleting");
    headers = start_operation(subscription, call, "Deleting");
  }
  return Reply{.status = 202, .headers = std::move(headers)};
}

Json group_record(const std::string& id, std::string_view location) {
  return {{"id", id},
          {"name", parse_id(id).name},
          {"type", group_type},
          {"location", location},
          {"properties", {{"provisioningState", "Succeeded"}}}};
}

bool is_group_name(std::string_view name, std::size_t longest) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c > 127 || std::ranges::contains(std::string_view("-_.()"), c);
  };
  return !name.empty() && name.size() <= longest && !name.ends_with('.') && std::ranges::all_of(name, allowed);
}

Answer<> check_group_open(const Subscription& subscription, const ResourceId& id) {
  const core::Document group = TRY(require(subscription, parse_id(group_of(id))));
  if (core::text_at(*group, state_pointer) != "Deleting") return {};
  return refuse_at_gateway(409, "ResourceGroupBeingDeleted",
                           fmt::format("The resource group '{}' is being deleted.", id.group));
}

Answer<> discard_group(Subscription& subscription, const ResourceId& id) {
  Answer<> blocked;
  for (bool progress = true; progress;) {
    progress = false;
    blocked = {};
    for (const core::Document& resource : tracked_in(subscription.store, id.text)) {
      if (!subscription.store.contains(core::text_at(*resource, "/id"))) continue;  // It was deleted with its machine.
      if (Answer<> unused = check_unused(subscription, *resource); !unused) {
        blocked = std::move(unused);
        continue;
      }
      discard(subscription, parse_id(core::text_at(*resource, "/id")));
      progress = true;
    }
  }
  if (!blocked) return refuse_at_gateway(409, "ResourceGroupDeletionBlocked", blocked.error().message);
  subscription.store.erase(id.text);
  return {};
}

Json as_listed(Json resource) {
  ResourceId id = parse_id(core::text_at(resource, "/id"));
  if (id.provider() != "Microsoft.Compute") return resource;
  std::ranges::transform(id.group, id.group.begin(), [](unsigned char c) { return std::toupper(c); });
  resource["id"] = group_path(id.group) + id.text.substr(id.scope.size());
  return resource;
}

}  // namespace azkctl::local::azure
