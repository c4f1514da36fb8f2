#include "local/azure/aks/given_tags.h"

#include <nlohmann/json.hpp>

#include "local/azure/aks/node_group.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

// The ids that were tagged. They are stored, since a deleted cluster has no pools from which to find its route tables.
constexpr auto tagged_pointer = "/private/tagged";

// Also the route table of a cluster without kubenet, as one report has it: https://github.com/Azure/AKS/issues/2444.
std::set<std::string> given_to(const Store& store, const Json& cluster) {
  const Json& network = core::at(cluster, "/properties/networkProfile");
  std::set<std::string> ids;
  for (const Json& link : core::list_at(network, "/loadBalancerProfile/outboundIPs/publicIPs"))
    ids.insert(core::text_at(link, "/id"));
  if (core::at(network, "/networkPlugin") == "kubenet" || core::at(network, "/outboundType") == "userDefinedRouting") {
    for (const core::Document& pool : store.below(core::text_at(cluster, "/id"), pool_type))
      ids.insert(
          core::text_at(*store.find(subnet_id_of(cluster, pool->at("properties"))), "/properties/routeTable/id"));
  }
  std::erase_if(ids,
                [&](const std::string& id) { return !store.contains(id) || is_within(id, node_group_of(cluster)); });
  return ids;
}

void replace_tags(Store& store, const std::string& id, const Json& tags) {
  if (core::at(*store.find(id), "/tags") == tags) return;
  store.set(id, "/tags", tags);
  touch(store, parse_id(id));
}

}  // namespace

void tag_what_is_given(Store& store, const Json& cluster) {
  const std::set<std::string> ids = given_to(store, cluster);
  if (ids.empty() || !cluster.contains("tags")) return;
  for (const std::string& id : ids) replace_tags(store, id, cluster.at("tags"));
  store.set(core::text_at(cluster, "/id"), tagged_pointer, ids);
}

void untag_what_was_given(Store& store, const Json& cluster) {
  for (const Json& item : core::list_at(cluster, tagged_pointer)) {
    const auto& id = item.get_ref<const std::string&>();
    Json tags = core::at(*store.find(id), "/tags");
    if (!tags.is_object()) continue;
    for (const auto& tag : core::at(cluster, "/tags").items()) tags.erase(tag.key());
    replace_tags(store, id, tags);
  }
}

}  // namespace azkctl::local::azure
