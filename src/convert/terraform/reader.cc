#include "convert/terraform/reader.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/secrets/net.h"
#include "config/choices.h"

namespace azkctl::convert {
namespace {

// The output of `terraform show` has these for whatever was not written.
bool is_unset(const hcl::Value& value, bool is_exact) {
  if (value.is(hcl::Kind::Unknown)) return false;
  if (value.is(hcl::Kind::Bool) || value.is(hcl::Kind::Number)) return is_exact && value.number == 0;
  return value.contents ? value.items().empty() && value.entries().empty() : value.text.empty();
}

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

void read_block(const TerraformReader& reader, const Setting& block, const std::string& path,
                const std::vector<Row>& rows, Json& body) {
  for (const auto& [name, value] : block.value.entries()) {
    const Setting setting = block[name];
    const std::string argument = path + name;
    const auto row = std::ranges::find(rows, argument, &Row::argument);
    const bool has_inner =
        std::ranges::any_of(rows, [&](const Row& each) { return each.argument.starts_with(argument + "."); });
    if (row != rows.end() && !row->pointer.empty() && !is_unset(value, false)) {
      const Json converted = in_form(reader, setting, row->form);
      if (!converted.is_structured() && !secrets::caught_in(converted, row->pointer).empty()) {
        reader.into.drop(setting.place(), setting.address + " is left out: it is a secret");
      } else if (!row->is_default(converted) && (converted != 0 || row->counts_zero)) {
        put_deep(body, row->pointer, converted);
      }
    }
    if (is_unset(value, reader.configuration.is_exact) || (row != rows.end() && row->refusal.empty() && !has_inner))
      continue;
    if (!has_inner) {
      reader.into.drop(setting.place(),
                       fmt::format("{} is left out: {}", setting.address,
                                   row != rows.end() ? row->refusal : "azkctl knows no place for it"),
                       row != rows.end() ? "" : "if Azure's API has it, write it under arm:");
    } else if (value.is(hcl::Kind::Unknown)) {
      if (row == rows.end()) put_deep(body, "/properties/" + argument, reader.json_of(setting));
    } else {
      read_block(reader, value.is_sequence() ? setting.items()[0] : setting, argument + ".", rows, body);
      if (value.items().size() > 1)
        reader.into.drop(setting.place(), fmt::format("all but the first {} are left out", setting.address));
    }
  }
}

// A reference to an argument that could not be known stands for that argument's own source.
std::string source_of(const Configuration& configuration, const hcl::Value& value) {
  std::vector<std::string> sources;
  for (std::string_view rest = value.text; !rest.empty();) {
    constexpr std::string_view separator = " and ";
    std::string source(rest.substr(0, rest.find(separator)));
    rest.remove_prefix(std::min(rest.size(), source.size() + separator.size()));
    const std::size_t dot = source.rfind('.');
    const auto instance = std::ranges::find(configuration.instances, source.substr(0, dot), &Instance::address);
    if (instance != configuration.instances.end() && instance->written[source.substr(dot + 1)].is(hcl::Kind::Unknown))
      source = instance->written[source.substr(dot + 1)].text;
    if (!std::ranges::contains(sources, source)) sources.push_back(source);
  }
  return core::join(sources, " and ");
}

}  // namespace

Setting Setting::operator[](std::string_view name) const {
  Setting inner = value.items().empty() ? *this : items()[0];
  const bool secret = inner.value.secret;
  inner.value = hcl::Value(inner.value[name]);
  inner.value.secret |= secret;
  inner.address += fmt::format(".{}", name);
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

bool is_same(const hcl::Value& a, const hcl::Value& b) {
  return ((a.is_reference && b.is_reference) || (a.is(hcl::Kind::Text) && b.is(hcl::Kind::Text))) && !a.text.empty() &&
         core::equals_ignoring_case(a.text, b.text);
}

hcl::Value attribute_of(const Instance& instance, std::string_view path) {
  hcl::Value value = instance.seen();
  for (const std::string_view key : core::split(path, '.'))
    value = hcl::index_into(value, key == "0" ? hcl::number(0) : hcl::text(std::string(key))).value_or(hcl::Value());
  return value;
}

std::vector<const Instance*> TerraformReader::all(std::string_view type) const {
  if (by_type.empty()) {
    for (const Instance& instance : configuration.instances) by_type[instance.type].push_back(&instance);
  }
  const auto found = by_type.find(type);
  return found != by_type.end() ? found->second : std::vector<const Instance*>();
}

const Instance* TerraformReader::find(std::string_view type, std::string_view attribute,
                                      const hcl::Value& value) const {
  const Instance* best = nullptr;
  for (const Instance* instance : all(type)) {
    if ((best == nullptr || best->is_data) && is_same(attribute_of(*instance, attribute), value)) best = instance;
  }
  return best;
}

Json TerraformReader::json_of(const Setting& setting, hcl::Kind kind) const {
  const hcl::Value& value = setting.value;
  if (value.is(hcl::Kind::Unknown)) return gap(setting.place(), source_of(configuration, value));
  if (value.secret) return gap(setting.place(), "a sensitive value");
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
    const Setting setting = Setting(*instance)[name];
    const auto is_the_clusters = [&](const Instance* cluster) {
      return hcl::compare(cluster->written[name], value) == 0;
    };
    if (name == "tags" && std::ranges::any_of(all("azurerm_kubernetes_cluster"), is_the_clusters)) continue;
    into.drop(setting.place(),
              fmt::format("{} is left out: {}", setting.address,
                          name == "tags" ? "every resource gets spec.tags" : "the file has no key for it"));
  }
}

}  // namespace azkctl::convert
