#include "convert/terraform/reader.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/secrets/detection.h"
#include "config/choices.h"

namespace azkctl::convert {
namespace {

// Terraform 0.11 wrote a map as a block.
Setting as_map(const Setting& setting) { return setting.value.items().size() == 1 ? setting.items()[0] : setting; }

Json in_form(const TerraformReader& reader, const Setting& setting, std::string_view form) {
  if (form == "block") return setting.value.is(hcl::Kind::Unknown) ? reader.json_of(setting) : Json(true);
  const bool is_flag = form == "flag" || form == "negated";
  Json value = reader.json_of(form == "map" ? as_map(setting) : setting, is_flag            ? hcl::Kind::Bool
                                                                         : form == "number" ? hcl::Kind::Number
                                                                                            : hcl::Kind::Text);
  if (form == "negated" && value.is_boolean()) return value == false;
  if (form != "ids" && form != "keys") return value;
  Json wrapped;
  for (const Json& id : value) {
    if (is_gap(id) && (form == "keys" || !value.is_array())) return id;
    (form == "ids" ? wrapped.emplace_back() : wrapped[core::text_at(id, "")]) =
        form == "ids" ? Json{{"id", id}} : Json::object();
  }
  return wrapped;
}

void read_row(const TerraformReader& reader, const Setting& setting, const Row& row, Json& body) {
  const Json converted = in_form(reader, setting, row.form);
  if (!converted.is_structured() && !is_gap(converted) && !secrets::detected_in(converted, row.pointer).empty()) {
    reader.leave_out(setting, "it is a secret");
    if (reader.purpose == Purpose::Check) put_deep(body, row.pointer, gap(setting.place(), "a secret"));
  } else if (!row.is_default(converted) && (converted != 0 || row.counts_zero)) {
    put_deep(body, row.pointer, converted);
  }
}

// `path` is the block's own, with a final dot; empty for a whole resource.
void read_block(const TerraformReader& reader, const Setting& block, const std::string& path,
                const std::vector<Row>& rows, Json& body) {
  if (block.value.is(hcl::Kind::Unknown)) {
    for (const Row& row : rows) {
      if (row.argument.starts_with(path) && reader.needs_gap(row)) put_deep(body, row.pointer, reader.json_of(block));
    }
    return reader.report_unknown(block);
  }
  for (const auto& [name, value] : block.value.entries()) {
    const Setting setting = block[name];
    const std::string inner = path + name + ".";
    const auto row = std::ranges::find(rows, path + name, &Row::argument);
    const bool has_row = row != rows.end();
    const bool has_inner = std::ranges::any_of(rows, [&](const Row& each) { return each.argument.starts_with(inner); });
    if (has_row && !row->pointer.empty() && !is_unset(value, false)) read_row(reader, setting, *row, body);
    if (is_unset(value, reader.configuration.is_exact) || (has_row && row->refusal.empty() && !has_inner)) continue;
    // The gap at the block's own key stands for all of it.
    if (value.is(hcl::Kind::Unknown) && has_row && row->key != nullptr) continue;
    if (!has_inner) {
      reader.leave_out(setting, has_row ? row->refusal : "azkctl knows no key or Azure field for it",
                       has_row ? "" : "if Azure's API has it, write it under arm:");
      continue;
    }
    read_block(reader, value.is_sequence() ? setting.items()[0] : setting, inner, rows, body);
    if (value.items().size() > 1)
      reader.into.drop(setting.place(), fmt::format("all but the first {} are left out", setting.address));
  }
}

// A reference to an argument that could not be known stands for that argument's own source.
std::string source_of(const InstanceIndex& index, const hcl::Value& value) {
  std::vector<std::string> sources;
  for (std::string_view rest = value.text; !rest.empty();) {
    constexpr std::string_view separator = " and ";
    std::string source(rest.substr(0, rest.find(separator)));
    rest.remove_prefix(std::min(rest.size(), source.size() + separator.size()));
    const std::size_t dot = source.rfind('.');
    const Instance* instance = index.at(source.substr(0, dot));
    if (instance != nullptr && instance->written[source.substr(dot + 1)].is(hcl::Kind::Unknown))
      source = instance->written[source.substr(dot + 1)].text;
    if (!std::ranges::contains(sources, source)) sources.push_back(source);
  }
  return core::join(sources, " and ");
}

// An id of which only the login's subscription is unknown, with this in its place. Empty for any other value.
std::string id_in_subscription(const hcl::Value& value, std::string_view subscription) {
  std::string id = value.is_reference && value.text.ends_with(".id") ? hcl::outline_of(value) : "";
  const std::size_t start = id.find(logins_subscription);
  if (start == std::string::npos) return {};
  id.replace(start, logins_subscription.size(), subscription);
  return hcl::has_blank(id) ? "" : id;
}

// What a gap is for, where the name of its source does not say so.
std::string which_value(const Setting& setting, const std::string& source) {
  const hcl::Value& value = setting.value;
  if (!value.is_reference) return setting.address;
  if (std::string id = id_in_subscription(value, "GUID"); !id.empty()) return id;
  return value.text != source ? value.text : "";
}

Setting descendant(Setting setting, std::string_view dotted) {
  for (const std::string_view name : core::split(dotted, '.')) setting = setting[name];
  return setting;
}

// The arguments that steer the azapi provider, and are no settings of the Azure resource.
bool is_azapis_own(std::string_view name) {
  return name.ends_with("_headers") || name.ends_with("_query_parameters") || name.starts_with("ignore_") ||
         name.starts_with("replace_triggers_") || name.starts_with("sensitive_body") ||
         std::ranges::contains(config::words("type", "parent_id", "body", "locks", "retry", "output",
                                             "response_export_values", "schema_validation_enabled"),
                               name);
}

}  // namespace

bool is_unset(const hcl::Value& value, bool is_exact) {
  if (value.is(hcl::Kind::Unknown)) return false;
  if (value.is(hcl::Kind::Bool) || value.is(hcl::Kind::Number)) return is_exact && value.number == 0;
  return value.contents ? value.items().empty() && value.entries().empty() : value.text.empty();
}

Setting Setting::operator[](std::string_view name) const {
  const bool is_list = !value.items().empty();
  const hcl::Value& holder = is_list ? value.items()[0] : value;
  Setting inner = *this;
  inner.value = holder.is(hcl::Kind::Unknown) ? hcl::derived_from(holder) : holder[name];
  inner.value.secret |= value.secret || holder.secret;
  inner.address += fmt::format("{}.{}", is_list ? "[0]" : "", name);
  return inner;
}

std::vector<Setting> Setting::items() const {
  std::vector<Setting> all(value.items().size(), *this);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].value = value.items()[i];
    all[i].value.secret |= value.secret;
    all[i].address += fmt::format("[{}]", i);
  }
  return all;
}

bool Setting::is_absent() const { return is_unset(value, false); }

Place Setting::place() const {
  for (std::string_view outer = address; outer.size() > instance->address.size();
       outer = outer.substr(0, outer.find_last_of(".["))) {
    if (const auto found = instance->places.find(std::string(outer)); found != instance->places.end())
      return found->second;
  }
  return instance->place;
}

Setting Origin::at(std::string_view argument, std::string_view field) const {
  if (!is_arm) return descendant(setting, argument);
  return descendant(setting.value.entries().contains("properties") ? setting["properties"] : setting, field);
}

Setting Origin::name() const {
  return (is_arm && setting.address.ends_with(".body") ? Setting(*setting.instance) : setting)["name"];
}

const Instance* TerraformReader::find(std::string_view type, std::string_view attribute,
                                      const hcl::Value& value) const {
  const std::vector<const Instance*> found = index.with(type, attribute, value);
  return found.empty() ? nullptr : std::ranges::min(found, {}, &Instance::is_data);
}

Json TerraformReader::gap_for(const Setting& setting, const hcl::Value& unknown, const std::string& which) const {
  return gap(setting.place(), unknown.is(hcl::Kind::Unknown) ? source_of(index, unknown) : "a sensitive value", which);
}

Json TerraformReader::part_of(const Setting& id, std::string_view kind, std::string_view noun) const {
  std::string name = name_within(index.id_in(id.value), kind);
  if (!name.empty() && !hcl::has_blank(name)) return name;
  const std::string which = fmt::format("the {} in {}", noun, id.address);
  return id.value.is(hcl::Kind::Unknown) || id.value.secret
             ? gap_for(id, id.value, which)
             : gap(id.place(), "text that is not an id of that kind", which);
}

// An import can leave out an unknown block and say so. But the plugin and the authorized ranges need gaps: without them
// the file would describe a cluster with another network, or one that is open to all.
bool TerraformReader::needs_gap(const Row& row) const {
  if (!row.is_setting() || row.pointer.starts_with("/identity")) return false;
  if (purpose == Purpose::Check)
    return !row.pointer.contains("/identityProfile/") && !core::lower(row.pointer).ends_with("subnetid");
  return row.key != nullptr &&
         (row.key->place == "/network/plugin" || row.key->place == "/controlPlane/authorizedRanges");
}

void TerraformReader::report_unknown(const Setting& block) const {
  const std::string source = source_of(index, block.value);
  leave_out(block, fmt::format("it comes from {}, which cannot be known here", source),
            source.starts_with("var.") ? variables_advice : "add its settings to the file");
}

void TerraformReader::leave_out(const Setting& setting, std::string_view reason, std::string help) const {
  into.leave_out(setting.place(), setting.address,
                 setting.instance->type + setting.address.substr(setting.instance->address.size()), reason,
                 std::move(help));
}

Json TerraformReader::json_of(const Setting& setting, hcl::Kind kind) const {
  const hcl::Value value = hcl::settled(setting.value);
  if (std::string id = purpose == Purpose::Check ? id_in_subscription(value, some_subscription) : ""; !id.empty())
    return id;
  if (value.is(hcl::Kind::Unknown)) return gap_for(setting, value, which_value(setting, source_of(index, value)));
  if (value.secret) return gap_for(setting, value);
  if (!value.contents) return hcl::to_json(hcl::convert(value, kind).value_or(value));
  Json result = value.is_sequence() ? Json::array() : Json::object();
  for (const Setting& item : setting.items()) {
    if (!item.value.is(hcl::Kind::Null)) result.push_back(json_of(item, kind));
  }
  for (const auto& [key, item] : value.entries()) {
    if (!item.is(hcl::Kind::Null)) result[key] = json_of(setting[key], kind);
  }
  return result;
}

Json TerraformReader::json_or_null(const Setting& setting, hcl::Kind kind) const {
  return setting.is_absent() ? Json() : json_of(setting, kind);
}

Json TerraformReader::body_of(const Setting& block, const std::vector<Row>& rows) const {
  Json body = Json::object();
  read_block(*this, block, "", rows, body);
  body["name"] = block["name"].is_absent() ? gap(block.place(), "the missing argument name") : json_of(block["name"]);
  return body;
}

void TerraformReader::use(const Instance* instance, std::initializer_list<std::string_view> arguments) {
  if (instance == nullptr || !used.insert(instance).second || instance->is_data) return;
  // In the output of `terraform show`, what the provider computes or takes as a default.
  constexpr auto unwritten =
      config::words("id", "guid", "subnet", "private_endpoint_vnet_policies", "private_endpoint_network_policies",
                    "private_link_service_network_policies_enabled", "default_outbound_access_enabled",
                    "idle_timeout_in_minutes", "resource_guid");
  for (const auto& [name, value] : instance->written.entries()) {
    if (is_unset(value, configuration.is_exact) || std::ranges::contains(arguments, name) ||
        std::ranges::contains(config::words("name", "location", "resource_group_name", "timeouts"), name) ||
        (configuration.is_exact && std::ranges::contains(unwritten, name)))
      continue;
    if (instance->type == "azapi_resource" && is_azapis_own(name)) continue;
    if (name == "tags" && hcl::compare(origins.at("").setting.instance->written[name], value) == 0) continue;
    leave_out(Setting(*instance)[name],
              name == "tags" ? "every resource gets spec.tags" : "the file has no key for it");
  }
}

}  // namespace azkctl::convert
