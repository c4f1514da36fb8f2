#include "local/addons/node_template.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/quantity.h"
#include "core/text.h"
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

bool meets(const Json& labels, const Json& requirement) {
  const std::string key = core::text_at(requirement, "/key");
  const std::string relation = core::text_at(requirement, "/operator");
  const Json& values = core::list_at(requirement, "/values");
  const bool is_listed = labels.contains(key) && std::ranges::contains(values, labels.at(key));
  if (relation == "In" || relation == "NotIn") return is_listed == (relation == "In");
  if (relation == "Exists" || relation == "DoesNotExist") return labels.contains(key) == (relation == "Exists");
  const auto number = core::parse_integer(labels.value(key, ""));
  const auto bound = core::parse_integer(core::text_at(values, "/0"));
  return number && bound && (relation == "Gt" ? number > bound : number < bound);
}

bool tolerates(const Json& toleration, const Json& taint) {
  const auto agrees = [&](std::string_view pointer) {
    return core::text_at(toleration, pointer) == core::text_at(taint, pointer);
  };
  return (agrees("/effect") || core::text_at(toleration, "/effect").empty()) &&
         (agrees("/key") || core::text_at(toleration, "/key").empty()) &&
         (agrees("/value") || core::text_at(toleration, "/operator") == "Exists");
}

// In thousandths.
struct Room {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;

  void add(const Json& resources, std::int64_t times) {
    cpu += times * core::parse_quantity(core::text_at(resources, "/cpu")).value_or(core::Quantity{}).thousandths;
    memory += times * core::parse_quantity(core::text_at(resources, "/memory")).value_or(core::Quantity{}).thousandths;
  }

  bool take(const Json& pod) {
    Room left = *this;
    for (const Json& container : core::list_at(pod, "/spec/containers"))
      left.add(core::at(container, "/resources/requests"), -1);
    if (left.cpu < 0 || left.memory < 0) return false;
    *this = left;
    return true;
  }
};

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

bool admits(const Json& node, const Json& pod) {
  const Json& labels = core::at(node, "/metadata/labels");
  for (const auto& [key, value] : core::at(pod, "/spec/nodeSelector").items()) {
    if (!labels.contains(key) || labels.at(key) != value) return false;
  }
  const Json& terms = core::list_at(
      pod, "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
  const auto is_met = [&](const Json& term) {
    // Fields name a node that exists, as in a DaemonSet's pod.
    return !term.contains("matchFields") && std::ranges::all_of(core::list_at(term, "/matchExpressions"),
                                                                [&](const Json& each) { return meets(labels, each); });
  };
  if (!terms.empty() && std::ranges::none_of(terms, is_met)) return false;
  return std::ranges::all_of(core::list_at(node, "/spec/taints"), [&](const Json& taint) {
    return core::text_at(taint, "/effect") == "PreferNoSchedule" ||
           std::ranges::any_of(core::list_at(pod, "/spec/tolerations"),
                               [&](const Json& each) { return tolerates(each, taint); });
  });
}

std::int64_t nodes_needed(const Json& node, std::span<const core::Document> pods) {
  Room fresh;
  fresh.add(core::at(node, "/status/allocatable"), 1);
  std::vector<Room> rooms;
  for (const core::Document& pod : pods) {
    if (!admits(node, *pod) || std::ranges::any_of(rooms, [&](Room& room) { return room.take(*pod); })) continue;
    if (Room next = fresh; next.take(*pod)) rooms.push_back(next);
  }
  return std::ssize(rooms);
}

}  // namespace azkctl::local::addons
