#include "local/addons/node_template.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "local/azure/catalog.h"

namespace azkctl::local::addons {
namespace {

// A tag's name cannot hold a slash, so that is written as an underscore, and an underscore as ~2.
std::optional<std::string> template_key(std::string_view tag, std::string_view kind) {
  const std::string start = fmt::format("k8s.io_cluster-autoscaler_node-template_{}_", kind);
  if (!tag.starts_with(start)) return std::nullopt;
  std::string key(tag.substr(start.size()));
  std::ranges::replace(key, '_', '/');
  while (key.contains("~2")) key.replace(key.find("~2"), 2, "_");
  return key;
}

}  // namespace

Json template_node(const Json& scale_set) {
  const std::string location = core::text_at(scale_set, "/location");
  const std::string zone = core::text_at(scale_set, "/zones/0");
  const azure::Size* size = azure::find_size(core::text_at(scale_set, "/sku/name"));
  Json labels = {{"kubernetes.io/os", "linux"},
                 {"kubernetes.io/arch", "amd64"},
                 {"node.kubernetes.io/instance-type", core::text_at(scale_set, "/sku/name")},
                 {"topology.kubernetes.io/region", location},
                 {"topology.kubernetes.io/zone", zone.empty() ? "0" : location + "-" + zone}};
  Json room = {{"cpu", std::to_string(size == nullptr ? 0 : size->vcpus)},
               {"memory", fmt::format("{:.0f}Mi", size == nullptr ? 0 : size->memory_gib * 1024)}};
  Json taints = Json::array();
  for (const auto& [tag, item] : core::at(scale_set, "/tags").items()) {
    const std::string value = core::text_at(item, "");
    if (const auto key = template_key(tag, "label")) labels[*key] = value;
    if (const auto key = template_key(tag, "resources")) room[*key] = value;
    const std::vector<std::string_view> parts = core::split(value, ':');
    if (const auto key = template_key(tag, "taint"); key && parts.size() == 2)
      taints.push_back({{"key", *key}, {"value", parts[0]}, {"effect", parts[1]}});
  }
  return {{"metadata", {{"labels", labels}}}, {"spec", {{"taints", taints}}}, {"status", {{"allocatable", room}}}};
}

}  // namespace azkctl::local::addons
