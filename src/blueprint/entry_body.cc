// The body of an entry of `resources`, of which azkctl knows nothing but what the file says.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

using IdOf = std::function<Result<ResourceId>(const std::string&)>;

Result<std::string> text_with_id(const std::string& text, const IdOf& id_of) {
  constexpr std::string_view opening = "$id(";
  if (!text.starts_with(opening)) return text;
  const std::size_t end = text.rfind(')');
  if (end == std::string::npos) return fail(fmt::format("no ')' closes '{}'", text), "write $id(NAME)");
  return TRY(id_of(text.substr(opening.size(), end - opening.size()))).text() + text.substr(end + 1);
}

// Azure leaves out what is write-only, adds keys, reorders lists, and returns some numbers as text. A list that has
// more items differs, unless they are switched off: diagnostic settings list every category.
bool is_returned_as(const Json& wanted, const Json& live) {
  if (live.is_null() || wanted.is_null()) return true;
  if (wanted.is_object()) {
    return std::ranges::all_of(wanted.items(), [&](const auto& each) {
      return is_returned_as(each.value(), core::at(live, core::child_pointer("", each.key())));
    });
  }
  if (wanted.is_array() && live.is_array()) {
    const auto is_live = [&](const Json& item) {
      return std::ranges::any_of(live, std::bind_front(is_returned_as, item));
    };
    const auto is_wanted = [&](const Json& item) {
      return core::at(item, "/enabled") == false || std::ranges::any_of(wanted, std::bind_back(is_returned_as, item));
    };
    return std::ranges::all_of(wanted, is_live) && std::ranges::all_of(live, is_wanted);
  }
  return engine::exactly(wanted, live).same || core::equals_ignoring_case(core::unquoted(wanted), core::unquoted(live));
}

engine::Verdict same_region(const Json& wanted, const Json& live) {
  return {live.is_null() || core::region_name(core::text_at(wanted, "")) == core::region_name(core::text_at(live, ""))};
}

bool is_of_provider(const ResourceId& id, std::initializer_list<std::string_view> providers) {
  const std::string type = core::lower(id.type());
  return std::ranges::any_of(providers, [&](std::string_view each) { return type.starts_with(each); });
}

// What lies directly in a group has a location, but for the group's own settings.
bool needs_location(const ResourceId& id) {
  return id.parent() == id.group() &&
         !is_of_provider(id, {"microsoft.authorization/", "microsoft.consumption/", "microsoft.costmanagement/",
                              "microsoft.policyinsights/", "microsoft.resources/deployments"});
}

}  // namespace

Result<Json> with_ids(const Json& value, const IdOf& id_of) {
  if (value.is_string()) return Json(TRY(text_with_id(value.get<std::string>(), id_of)));
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    Json inner = TRY(with_ids(item, id_of));
    if (value.is_array()) {
      result.push_back(std::move(inner));
    } else {
      result[TRY(text_with_id(key, id_of))] = std::move(inner);
    }
  }
  return result;
}

std::vector<ResourceId> ids_within(const Json& value) {
  std::vector<ResourceId> ids;
  const auto consider = [&](const std::string& text) {
    if (core::lower(text).starts_with("/subscriptions/")) ids.emplace_back(text);
  };
  consider(core::text_at(value, ""));
  if (!value.is_structured()) return ids;
  for (const auto& [key, item] : value.items()) {
    consider(key);
    ids.append_range(ids_within(item));
  }
  return ids;
}

Result<> declare_body(engine::Resource& resource, const Site& site, Json body, const std::string& path) {
  if (body.is_null()) body = Json::object();
  for (const char* key : {"id", "name", "type", "apiVersion", "dependsOn"}) {
    if (body.contains(key))
      return fail(fmt::format("a body cannot have the key '{}'", key),
                  "remove the key; the entry's own keys and $id() set this");
  }
  if (!body.contains("location") && needs_location(resource.id)) body["location"] = site.cluster.location;
  if (core::at(body, "/tags").is_null()) body.erase("tags");
  const Json location = core::at(body, "/location");
  body.erase("location");
  // A policy assignment has a location, and yet no tags.
  if (!location.is_null() && !is_of_provider(resource.id, {"microsoft.authorization/"})) {
    resource.mark = engine::Mark::TopTags;
    resource.tags = {site.cluster.tags.begin(), site.cluster.tags.end()};
  } else if (body.contains("tags")) {
    return fail("only a resource with a location takes tags", "give the body a location, or remove tags");
  }
  TRY(apply_patch(resource, body.empty() ? Json() : body, site, path));
  for (engine::Field& field : resource.fields) {
    field.compare = [](const Json& wanted, const Json& live) { return engine::Verdict{is_returned_as(wanted, live)}; };
  }
  if (location.is_null()) return {};
  engine::Field region = compared(fixed_field("/location", location, true, path + ".location"), same_region);
  region.remedy = "give the entry another name, and prune the old one";
  resource.fields.insert(resource.fields.begin(), std::move(region));
  return {};
}

}  // namespace azkctl::blueprint
