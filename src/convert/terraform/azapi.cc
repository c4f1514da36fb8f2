#include "convert/terraform/azapi.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/aks_features.h"
#include "convert/import/aks_file.h"

namespace azkctl::convert {
namespace {

using Spellings = std::set<std::string, core::LessIgnoringCase>;

hcl::Value like(const hcl::Value& original, hcl::Items items, hcl::Entries entries) {
  hcl::Value made = original.is_sequence() ? hcl::list(std::move(items)) : hcl::object(std::move(entries));
  made.origin = original.origin;
  return made;
}

// Without its nulls. Each single value is a secret for itself, so that the body's names can still be read.
hcl::Value cleaned(hcl::Value value, bool is_secret) {
  value.secret |= is_secret;
  if (!value.contents) return value;
  hcl::Items items;
  hcl::Entries entries;
  for (const hcl::Value& item : value.items()) {
    if (!item.is(hcl::Kind::Null)) items.push_back(cleaned(item, value.secret));
  }
  for (const auto& [key, item] : value.entries()) {
    if (!item.is(hcl::Kind::Null)) entries[key] = cleaned(item, value.secret);
  }
  return like(value, std::move(items), std::move(entries));
}

hcl::Value overlaid(const hcl::Value& below, const hcl::Value& above) {
  if (above.is(hcl::Kind::Null) || (below.is(hcl::Kind::Unknown) && above.is(hcl::Kind::Object))) return below;
  if (!below.is(hcl::Kind::Object) || !above.is(hcl::Kind::Object)) return above;
  hcl::Entries entries = below.entries();
  for (const auto& [key, item] : above.entries()) entries[key] = overlaid(below[key], item);
  return like(below, {}, std::move(entries));
}

// Before azapi 2, a body was JSON text.
hcl::Value decoded_body(const hcl::Value& body) {
  if (body.encoded) return cleaned(*body.encoded, body.secret && !body.encoded->holds_secret());
  if (!body.is(hcl::Kind::Text)) return body;
  const Result<Json> parsed = core::parse_json(body.text);
  hcl::Value value = parsed ? hcl::from_json(*parsed) : hcl::unknown("a body that is not JSON");
  value.secret = body.secret;
  value.origin = body.origin;
  return value;
}

// The rows' pointers, and those of the objects around them.
Spellings spellings_in(std::string_view table) {
  Spellings all{"/properties"};
  for (const Row& row : rows_of(table)) {
    for (std::string pointer = row.pointer; !pointer.empty(); pointer.erase(pointer.rfind('/'))) all.insert(pointer);
  }
  return all;
}

hcl::Value respelled(const hcl::Value& value, const std::string& pointer, const Spellings& spellings) {
  if (!value.is(hcl::Kind::Object)) return value;
  hcl::Entries entries;
  for (const auto& [key, item] : value.entries()) {
    const auto known = spellings.find(core::child_pointer(pointer, key));
    if (known == spellings.end()) {
      entries[key] = item;
    } else {
      entries[known->substr(pointer.size() + 1)] = respelled(item, *known, spellings);
    }
  }
  return like(value, {}, std::move(entries));
}

// An item of `agentPoolProfiles` has its properties beside its name.
bool is_profile(const Setting& body) { return body.address.ends_with(']'); }

// The gap that stands in place of an object around the pointer; null if there is none.
Json gap_around(const Json& body, std::string_view pointer) {
  while (!pointer.empty()) {
    pointer = pointer.substr(0, pointer.rfind('/'));
    if (is_gap(core::at(body, pointer))) return core::at(body, pointer);
  }
  return nullptr;
}

void remove_empty_objects(Json& value) {
  if (!value.is_object()) return;
  for (Json& item : value) remove_empty_objects(item);
  std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& entry) {
    return !entry.first.starts_with('/') && entry.second.is_object() && entry.second.empty();  // An id is a key.
  });
}

}  // namespace

Setting azapi_body(const Instance& resource) {
  Setting body = Setting(resource)["body"];
  body.value = overlaid(cleaned(decoded_body(body.value), false), cleaned(resource.written["sensitive_body"], true));
  return body;
}

Origin origin_of(const Instance& resource) {
  return resource.type == "azapi_resource" ? Origin{azapi_body(resource), true} : Origin{Setting(resource)};
}

Setting in_azures_case(Setting body, bool is_pool) {
  static const Spellings of_cluster = spellings_in("cluster");
  static const Spellings of_pool = spellings_in("pool");
  body.value = respelled(body.value, is_profile(body) ? "/properties" : "", is_pool ? of_pool : of_cluster);
  return body;
}

std::optional<Setting> with_updates(TerraformReader& reader, std::optional<Setting> body, const ResourceId& id) {
  const bool is_pool = !name_within(id, "agentPools").empty();
  for (const Instance* update : reader.index.with("azapi_update_resource", "id", hcl::text(id.text()))) {
    const Setting change = in_azures_case(azapi_body(*update), is_pool);
    // An update whose keys are unknown cannot be merged.
    if (!change.value["properties"].contents && !change.value["sku"].contents) continue;
    reader.used.insert(update);
    if (!body) body = change;
    body->value = overlaid(body->value, is_profile(*body) ? change.value["properties"] : change.value);
  }
  return body;
}

void add_azapi_body(const TerraformReader& reader, const Setting& body, const std::vector<Row>& rows, Json& into) {
  Json written = reader.json_of(body, hcl::Kind::Null);
  if (is_profile(body) || !written.is_object()) written = {{"properties", written}};
  take(written, "/properties/agentPoolProfiles");
  take(written, "/properties/name");
  // An unknown object stays a gap under Azure's name for it, unless keys within it need gaps of their own.
  const Json with_gaps = written;
  for (const Row& row : rows) {
    const Json around = gap_around(with_gaps, row.pointer);
    if (!around.is_null() && reader.needs_gap(row)) put_deep(written, row.pointer, around);
  }
  if (!core::at(written, "/properties").is_object()) written.erase("properties");
  const Setting properties = is_profile(body) || !body.value.contents ? body : body["properties"];
  if (properties.value.is(hcl::Kind::Unknown)) reader.report_unknown(properties);
  for (const auto& [name, value] : properties.value.entries()) {
    if (value.is(hcl::Kind::Unknown) && core::at(written, core::child_pointer("/properties", name)).is_object())
      reader.report_unknown(properties[name]);
  }
  into.merge_patch(written);
  for (const Row& row : rows) {
    const Json& value = core::at(into, row.pointer);
    if (!row.pointer.empty() && (row.is_default(value) || (value == 0 && !row.counts_zero)))
      core::erase(into, row.pointer);
  }
  remove_empty_objects(into);
}

std::vector<const Instance*> azapi_children(const TerraformReader& reader, const Instance& cluster,
                                            std::string_view type) {
  std::vector<const Instance*> children = reader.index.with("azapi_resource", "parent_id", attribute_of(cluster, "id"));
  std::erase_if(children, [&](const Instance* each) { return each->is_data || !is_of_type(*each, type); });
  return children;
}

void import_azapi_windows(TerraformReader& reader, const Instance& cluster, Draft& draft) {
  for (const Instance* resource : azapi_children(reader, cluster, types::maintenance_window)) {
    const auto* kind = std::ranges::find_if(config::window_kinds, [&](const config::WindowKind& each) {
      return core::equals_ignoring_case(each.name, resource->written["name"].text);
    });
    if (kind == config::window_kinds.end()) continue;
    const std::string key = fmt::format("/controlPlane/aks/maintenance/{}", kind->key);
    const Setting body = azapi_body(*resource);
    const Setting written = body["properties"]["maintenanceWindow"];
    Json window = written.is_absent()
                      ? window_of_slots(reader.json_of(body["properties"]["timeInWeek"], hcl::Kind::Null))
                      : reader.json_of(written, hcl::Kind::Null);
    if (window.is_null()) continue;
    if (written.is_absent()) window["notAllowedDates"] = reader.json_of(body["properties"]["notAllowedTime"]);
    const Setting schedule = written["schedule"];
    if (const hcl::Value* open = schedule.value.first_unknown(); open != nullptr || !window.is_object()) {
      draft.set(key, open != nullptr ? reader.gap_for(written, *open, written.address) : window);
    } else {
      describe_window(draft, kind->key, window);
    }
    reader.origins.emplace(key, Origin{body, true});
    reader.used.insert(resource);
  }
}

}  // namespace azkctl::convert
