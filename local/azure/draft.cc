#include "local/azure/draft.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/catalog.h"

namespace azkctl::local::azure {
namespace {

// As "properties.vmSize".
std::string field_name(std::string_view pointer) {
  std::string name(pointer.substr(1));
  std::ranges::replace(name, '/', '.');
  return name;
}

// Azure reads null as "not given". So does AKS an empty version or size, which the Azure CLI sends.
void drop_blanks(Json& value) {
  if (value.is_object()) {
    std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& field) {
      const auto& [key, item] = field;
      return item.is_null() || (item == "" && (key.ends_with("Version") || key == "vmSize")) ||
             (key == "osDiskSizeGB" && item == 0);
    });
  }
  if (!value.is_structured()) return;
  for (const auto& [key, item] : value.items()) {
    if (key != "tags" && key != "nodeLabels" && key != "settings" && key != "protectedSettings") drop_blanks(item);
  }
}

// Terraform sends AKS empty text for a choice that it leaves open.
void drop_empty_words(const Type& type, Json& request) {
  for (const auto& choice : core::at(*type.table, "/enums").items()) {
    if (const Json& word = core::at(request, choice.key()); word.is_string() && core::text_at(word, "").empty())
      core::erase(request, choice.key());
  }
}

// No recording shows what becomes of the tags when Compute gets a PUT without any. They stay after one that has only a
// sku, or the autoscaler would lose each set that it grows. Other PUTs probably keep them too.
// The fault drop-tags removes them.
bool keeps_tags(Subscription& subscription, const Draft& draft) {
  if (draft.id.provider() != "Microsoft.Compute" || draft.request.contains("tags")) return false;
  return !draft.request.contains("properties") ||
         !trigger_fault(subscription.options.faults, Fault::Kind::DropTags, "PUT", draft.id.text);
}

void start_from_request(Subscription& subscription, const Type& type, const Draft& draft) {
  Json request = draft.request;
  drop_blanks(request);
  if (draft.id.provider() == "Microsoft.ContainerService") drop_empty_words(type, request);
  if (core::flag_at(*type.table, "/merges") && !draft.is_new()) {
    draft.body = draft.before;
    if (!keeps_tags(subscription, draft)) draft.body.erase("tags");
    for (const Json& whole : core::list_at(*type.table, "/whole")) {
      const auto& pointer = whole.get_ref<const std::string&>();
      if (!core::at(request, pointer).is_null()) core::erase(draft.body, pointer);
    }
    draft.body.merge_patch(request);
  } else {
    draft.body = std::move(request);
  }
  for (const Json& ignored : core::list_at(*type.table, "/ignored")) {
    const auto& pointer = ignored.get_ref<const std::string&>();
    core::erase(draft.body, pointer);
    if (const Json& kept = core::at(draft.before, pointer); !kept.is_null()) core::put(draft.body, pointer, kept);
  }
}

void hide_write_only(const Type& type, const Draft& draft) {
  for (const Json& pointer : core::list_at(*type.table, "/forgotten"))
    core::erase(draft.body, pointer.get<std::string>());
  for (const Json& item : core::list_at(*type.table, "/writeOnly")) {
    const auto& pointer = item.get_ref<const std::string&>();
    Json value = core::at(draft.body, pointer);
    core::erase(draft.body, pointer);
    if (!value.is_null()) draft.body["private"]["written"][pointer] = std::move(value);
  }
}

// A default also tells which JSON type belongs in its place.
Answer<> add_defaults(Json& body, const Json& defaults, const std::string& pointer) {
  for (const auto& [key, fallback] : defaults.items()) {
    const std::string place = core::child_pointer(pointer, key);
    Json& value = body[key];
    if (value.is_null()) value = fallback;
    if (std::string_view(value.type_name()) != fallback.type_name()) {
      return refuse("InvalidRequestFormat",
                    fmt::format("{} must be a JSON {}.", field_name(place), fallback.type_name()));
    }
    if (fallback.is_object()) TRY(add_defaults(value, fallback, place));
  }
  return {};
}

Answer<> spell_enums(const Type& type, Json& body) {
  for (const auto& [pointer, values] : core::at(*type.table, "/enums").items()) {
    if (core::at(body, pointer).is_null()) continue;
    const std::string given = core::text_at(body, pointer);
    const auto known = std::ranges::find_if(
        values, [&](const Json& value) { return core::equals_ignoring_case(given, value.get<std::string>()); });
    if (known == values.end()) {
      return refuse("InvalidParameter",
                    fmt::format("{} is '{}', but must be one of {}.", field_name(pointer), given, core::dump(values)));
    }
    core::put(body, pointer, *known);
  }
  return {};
}

// A value that does not change is not checked, since an earlier release may have stored it without this check.
Answer<> check_ranges(const Type& type, const Draft& draft) {
  for (const Json& pointer : core::list_at(*type.table, "/zeroIsNone")) {
    if (core::at(draft.body, pointer.get<std::string>()) == 0) core::erase(draft.body, pointer.get<std::string>());
  }
  for (const auto& [pointer, ends] : core::at(*type.table, "/ranges").items()) {
    const Json& value = core::at(draft.body, pointer);
    if (value.is_null() || value == core::at(draft.before, pointer) ||
        (value.is_number_integer() && value >= ends[0] && value <= ends[1]))
      continue;
    return refuse("InvalidParameter", fmt::format("{} is {}, but must be from {} to {}.", field_name(pointer),
                                                  core::dump(value), core::dump(ends[0]), core::dump(ends[1])));
  }
  return {};
}

Answer<> place_in_region(const Draft& draft) {
  const std::string given = core::text_at(draft.body, "/location");
  if (given.empty()) return refuse_at_gateway(400, "LocationRequired", "The request names no location.");
  const Region* region = find_region(given);
  if (region == nullptr) {
    return refuse_at_gateway(400, "LocationNotAvailableForResourceType",
                             fmt::format("There is no region '{}'.", given));
  }
  if (const std::string old = core::text_at(draft.before, "/location"); !draft.is_new() && old != region->name) {
    return refuse_at_gateway(
        409, "InvalidResourceLocation",
        fmt::format("'{}' exists in {}, so it cannot be made in {}.", draft.id.name, old, region->name));
  }
  draft.body["location"] = region->name;
  return check_tags(core::at(draft.body, "/tags"));
}

// The same for values that Azure does not tell apart.
std::string comparable(Json value) {
  if (value.empty() || value == false || (value.is_string() && core::text_at(value, "").empty())) return "";
  if (value.is_array()) std::sort(value.begin(), value.end());
  return value.is_number() ? fmt::to_string(value.get<double>()) : core::lower(core::dump(value));
}

Answer<> check_unchanged(const Draft& draft, const Json& pointers, bool only_once_set) {
  for (const Json& item : pointers) {
    const auto& pointer = item.get_ref<const std::string&>();
    const Json& old = core::at(draft.before, pointer);
    if ((only_once_set && old.is_null()) || comparable(old) == comparable(core::at(draft.body, pointer))) continue;
    return refuse("PropertyChangeNotAllowed",
                  fmt::format("{} of '{}' cannot change after creation.", field_name(pointer), draft.id.name),
                  draft.id.provider() == "Microsoft.Compute" ? 409 : 400);
  }
  return {};
}

// Network gives a resource and its children one ETag, which `touch` keeps at the root.
void add_network_fields(const Draft& draft) {
  draft.body.erase("etag");
  if (draft.id.is_child()) return;
  const std::string guid = core::text_at(draft.before, "/properties/resourceGuid");
  core::put(draft.body, "/properties/resourceGuid", guid.empty() ? pki::random_uuid() : guid);
}

}  // namespace

Answer<> complete(Subscription& subscription, const Type& type, const Draft& draft) {
  const Json& properties = core::at(draft.request, "/properties");
  if (!draft.request.is_object() || (!properties.is_null() && !properties.is_object())) {
    return refuse_at_gateway(400, "InvalidRequestContent", "A resource and its properties must be JSON objects.");
  }
  start_from_request(subscription, type, draft);
  hide_write_only(type, draft);
  TRY(add_defaults(draft.body, core::at(*type.table, "/defaults"), ""));
  TRY(spell_enums(type, draft.body));
  TRY(check_ranges(type, draft));
  if (type.has("tracked") || (!draft.id.is_child() && !type.has("extends"))) TRY(place_in_region(draft));
  for (const Json& required : core::list_at(*type.table, "/required")) {
    const auto& pointer = required.get_ref<const std::string&>();
    if (core::at(draft.body, pointer).empty()) {
      return refuse("InvalidParameter", fmt::format("{} of '{}' is required.", field_name(pointer), draft.id.name));
    }
  }

  draft.body["id"] = draft.id.text;
  draft.body["name"] = draft.id.name;
  draft.body["type"] = type.name;
  core::put(draft.body, state_pointer, draft.is_new() && type.has("creating") ? "Creating" : "Updating");
  if (draft.id.provider() == "Microsoft.Network") add_network_fields(draft);
  if (type.steps.shape != nullptr) TRY(type.steps.shape(subscription, draft));

  if (draft.is_new()) return {};
  TRY(check_unchanged(draft, core::list_at(*type.table, "/fixed"), false));
  return check_unchanged(draft, core::list_at(*type.table, "/oneWay"), true);
}

void put_default(Json& body, std::string_view pointer, Json value) {
  const Json& given = core::at(body, pointer);
  if (given.is_null() || (given.is_string() && given.get<std::string>().empty()))
    core::put(body, pointer, std::move(value));
}

const Json& written_at(const Json& resource, std::string_view pointer) {
  return core::at(resource, core::child_pointer("/private/written", pointer));
}

Answer<> check_region_has_zones(const Json& resource) {
  const Region& region = *find_region(core::text_at(resource, "/location"));
  if (core::list_at(resource, "/zones").empty() || !region.zones.empty()) return {};
  return refuse("LocationNotSupportAvailabilityZones", fmt::format("{} has no availability zones.", region.name));
}

// https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources#limitations
Answer<> check_tags(const Json& tags) {
  if (tags.is_null()) return {};
  if (!tags.is_object()) return refuse_at_gateway(400, "InvalidRequestContent", "tags must be a JSON object.");
  if (tags.size() > 50)
    return refuse_at_gateway(400, "InvalidTagCount", fmt::format("{} tags are more than 50.", tags.size()));
  std::set<std::string> names;
  for (const auto& [name, value] : tags.items()) {
    if (name.empty() || name.size() > 512 || name.find_first_of("<>%&\\?/") != std::string::npos) {
      return refuse_at_gateway(
          400, "InvalidTagNameCharacters",
          fmt::format("The tag name '{}' must be 1 to 512 characters, none of them < > % & \\ ? /.", name));
    }
    if (!value.is_string() || value.get_ref<const std::string&>().size() > 256) {
      return refuse_at_gateway(400, "InvalidTagValueLength",
                               fmt::format("The tag '{}' takes up to 256 characters.", name));
    }
    if (!names.insert(core::lower(name)).second) {
      return refuse_at_gateway(400, "DuplicateTagName",
                               fmt::format("The tag '{}' is given twice: names ignore case.", name));
    }
  }
  return {};
}

}  // namespace azkctl::local::azure
