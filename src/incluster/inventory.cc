#include "incluster/inventory.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"

namespace azkctl::incluster {
namespace {

constexpr auto config_maps = "/api/v1/namespaces/kube-system/configmaps";

std::string inventory_path() { return fmt::format("{}/{}", config_maps, marks::inventory_name); }

// Without the API version: an object stays itself when its manifest moves to a newer one. "v1" is this format's.
std::string inventory_key(const kube::ObjectName& name) {
  return "v1-" + pki::short_hash(fmt::format("{} {}", name.group(), name), 8);
}

}  // namespace

Result<Inventory> Inventory::read(const kube::Client& client) {
  const Json stored = TRY(client.find(inventory_path()));
  Inventory inventory;
  for (const auto& [key, text] : core::at(stored, "/data").items()) {
    const Json entry = core::parse_json(core::text_at(text, "")).value_or(nullptr);
    if (!key.starts_with("v1-") || !entry.is_object()) continue;
    inventory.entries_[key] = {{core::text_at(entry, "/apiVersion"), core::text_at(entry, "/kind"),
                                core::text_at(entry, "/namespace"), core::text_at(entry, "/name")},
                               core::text_at(entry, "/ran"),
                               core::flag_at(entry, "/implied")};
  }
  return inventory;
}

const Inventory::Entry* Inventory::find(const kube::ObjectName& name) const {
  const auto found = entries_.find(inventory_key(name));
  return found != entries_.end() ? &found->second : nullptr;
}

Result<> Inventory::put(const kube::Client& client, const Entry& entry) {
  const kube::ObjectName& name = entry.name;
  Json value{
      {"apiVersion", name.api_version}, {"kind", name.kind}, {"namespace", name.namespace_name}, {"name", name.name}};
  if (!entry.ran.empty()) value["ran"] = entry.ran;
  if (entry.is_implied) value["implied"] = true;
  const Json stored{{"apiVersion", "v1"},
                    {"kind", "ConfigMap"},
                    {"metadata", {{"name", marks::inventory_name}}},
                    {"data", {{inventory_key(name), core::dump(value)}}}};
  Result<Json> written = client.merge_patch(inventory_path(), stored);
  if (!written && written.error().code == "NotFound") written = client.create(config_maps, stored);
  // As when the first reply was lost.
  if (!written && written.error().code == "AlreadyExists") written = client.merge_patch(inventory_path(), stored);
  if (!written) return std::unexpected(written.error());
  entries_[inventory_key(name)] = entry;
  return {};
}

Result<> Inventory::remove(const kube::Client& client, const kube::ObjectName& name) {
  TRY(client.merge_patch(inventory_path(), {{"data", {{inventory_key(name), nullptr}}}}));
  entries_.erase(inventory_key(name));
  return {};
}

}  // namespace azkctl::incluster
