#include "convert/terraform/index.h"

#include <fmt/format.h>

namespace azkctl::convert {
namespace {

const InstanceIndex::Instances& row_of(const auto& table, std::string_view key) {
  static const InstanceIndex::Instances none;
  const auto found = key.empty() ? table.end() : table.find(key);
  return found != table.end() ? found->second : none;
}

}  // namespace

InstanceIndex::InstanceIndex(const Configuration& configuration) {
  for (const Instance& instance : configuration.instances) {
    by_type_[instance.type].push_back(&instance);
    by_address_.emplace(instance.address, &instance);
  }
  for (const Instance& instance : configuration.instances) {
    if (const ResourceId id = id_of(instance); !id.empty() && instance.type != "azapi_update_resource")
      by_id_[key_of(hcl::text(id.text()))].push_back(&instance);
  }
}

const InstanceIndex::Instances& InstanceIndex::all(std::string_view type) const { return row_of(by_type_, type); }

const Instance* InstanceIndex::at(std::string_view address) const {
  return by_address_.contains(address) ? by_address_.at(address) : nullptr;
}

// In a plan, a reference to an id is only an address, also where another id starts with it.
hcl::Value InstanceIndex::with_outline(const hcl::Value& value) const {
  constexpr int deepest_id = 8;
  constexpr std::string_view start = "${";
  constexpr std::string_view end = ".id}";
  std::string outline = value.is(hcl::Kind::Unknown) ? hcl::outline_of(value) : "";
  for (int depth = 0; depth < deepest_id && outline.starts_with(start) && outline.contains(end); ++depth) {
    const Instance* outer = at(outline.substr(start.size(), outline.find(end) - start.size()));
    const ResourceId id = outer != nullptr ? id_from_arguments(*outer) : ResourceId();
    if (id.empty()) break;
    outline.replace(0, outline.find(end) + end.size(), id.text());
  }
  return hcl::outlined(value, std::move(outline));
}

ResourceId InstanceIndex::id_of(const Instance& instance) const {
  return id_in(hcl::outlined(hcl::unknown(instance.address), id_from_arguments(instance).text()));
}

ResourceId InstanceIndex::id_in(const hcl::Value& value) const {
  return ResourceId(hcl::outline_of(with_outline(value)));
}

const InstanceIndex::Table& InstanceIndex::table_of(std::string_view type, std::string_view attribute) const {
  const auto [table, is_new] = by_attribute_.try_emplace(fmt::format("{}.{}", type, attribute));
  if (!is_new) return table->second;
  for (const Instance* each : all(type))
    table->second[key_of(with_outline(attribute_of(*each, attribute)))].push_back(each);
  return table->second;
}

InstanceIndex::Instances InstanceIndex::with(std::string_view type, std::string_view attribute,
                                             const hcl::Value& value) const {
  const hcl::Value wanted = with_outline(value);
  Instances found = row_of(table_of(type, attribute), key_of(wanted));
  std::erase_if(found,
                [&](const Instance* each) { return !is_same(with_outline(attribute_of(*each, attribute)), wanted); });
  return found;
}

// The keys that start with a blank lie side by side. A variable or a module that is not fetched gives what was there
// before, and not a subnet that this configuration makes.
const Instance* InstanceIndex::first_without_id(std::string_view type, std::string_view attribute) const {
  const Table& table = table_of(type, attribute);
  for (auto row = table.lower_bound("$"); row != table.end() && row->first.starts_with('$'); ++row) {
    if (const hcl::Value& id = row->second[0]->written[attribute]; !id.is_reference || id.text.starts_with("var."))
      return row->second[0];
  }
  return nullptr;
}

InstanceIndex::Instances InstanceIndex::all_named_by(const ResourceId& id) const {
  Instances found = row_of(by_id_, key_of(hcl::text(id.text())));
  std::erase_if(found, [&](const Instance* each) { return !is_same(id_of(*each), id); });
  return found;
}

const Instance* InstanceIndex::named_by(const ResourceId& id) const {
  const Instances found = all_named_by(id);
  const auto distance = [&](const Instance* each) { return std::pair(id_of(*each) != id, each->is_data); };
  return found.empty() ? nullptr : std::ranges::min(found, {}, distance);
}

}  // namespace azkctl::convert
