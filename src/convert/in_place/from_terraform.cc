// The clusters of a Terraform configuration, checked where they are.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "convert/in_place/assembly.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view made_elsewhere = "a cluster that is made elsewhere";

bool is_a_pool(const Instance& instance) {
  return instance.type == "azurerm_kubernetes_cluster_node_pool" && !instance.is_data;
}

// Of which nothing is known, but what its id says.
Instance cluster_of(const Instance& pool) {
  const hcl::Value& id = pool.written["kubernetes_cluster_id"];
  const ResourceId literal(id.is(hcl::Kind::Text) ? id.text : "");
  const bool is_literal = literal.is_a(types::managed_cluster);
  const hcl::Value open = hcl::unknown(std::string(made_elsewhere));
  const std::string address = "the cluster of " + pool.address;
  return {.address = address,
          .type = "azurerm_kubernetes_cluster",
          .place = pool.place,
          .calls = pool.calls,
          .written = hcl::object({{"id", is_literal ? id : hcl::reference(address + ".id")},
                                  {"name", is_literal ? hcl::text(literal.name()) : open},
                                  {"resource_group_name", is_literal ? hcl::text(literal.group().name()) : open},
                                  {"location", open},
                                  {"default_node_pool", hcl::list({hcl::object({{"name", open}, {"vm_size", open}})})}},
                                 address)};
}

// Adds a cluster for each group of pools that no draft has taken.
Configuration with_clusters_made_elsewhere(Configuration configuration, const std::set<std::string>& drafted) {
  std::map<std::string, Instance> added;  // By the id that the pools name.
  for (Instance& pool : configuration.instances) {
    if (!is_a_pool(pool) || drafted.contains(pool.address)) continue;
    const Instance& cluster =
        added.try_emplace(core::lower(pool.written["kubernetes_cluster_id"].text), cluster_of(pool)).first->second;
    hcl::Entries arguments = pool.written.entries();
    arguments["kubernetes_cluster_id"] = cluster.written["id"];
    pool.written = hcl::object(std::move(arguments), pool.address);
  }
  configuration.instances.append_range(added | std::views::values);
  return configuration;
}

std::set<std::string> drafted_addresses(const std::vector<DraftedCluster>& clusters) {
  std::set<std::string> addresses;
  for (const DraftedCluster& cluster : clusters) {
    for (const Origin& origin : cluster.origins | std::views::values)
      addresses.insert(origin.setting.instance->address);
  }
  return addresses;
}

void drop_keys(Draft& draft, const std::string& pointer, std::initializer_list<const char*> keys) {
  Json part = draft.at(pointer);
  for (const char* key : keys) part.erase(key);
  draft.set(pointer, std::move(part));
}

// Terraform makes a VNet or a subnet once, however many clusters use it. To the rules, the first of them makes it.
void share_networks(std::vector<DraftedCluster>& clusters) {
  std::map<std::string, const DraftedCluster*> makers;  // By address.
  for (DraftedCluster& cluster : clusters) {
    for (const auto& [pointer, origin] : cluster.origins) {
      const bool is_vnet = pointer == "/network/vnet";
      if ((!is_vnet && !pointer.starts_with("/network/subnets/")) || origin.setting.instance->is_data) continue;
      const DraftedCluster* maker = makers.emplace(origin.setting.address, &cluster).first->second;
      if (maker == &cluster) continue;
      drop_keys(cluster.draft, pointer, {"cidr", "ipv6Cidr", "dnsServers", "routeTable", "securityGroup"});
      if (!is_vnet) continue;
      const Json& group = maker->draft.at("/resourceGroup");
      cluster.draft.set("/network/vnet/existing", true);
      cluster.draft.set("/network/vnet/resourceGroup",
                        group.is_null() ? core::at(maker->draft.whole(), "/metadata/name") : group);
      drop_keys(cluster.draft, "/network", {"peerings"});
    }
  }
}

// The key `autoscale` cannot say half of it, which the provider refuses. The rules for patches know that mistake.
void keep_half_autoscalers(DraftedCluster& cluster) {
  for (const auto& [pointer, origin] : cluster.origins) {
    if (!pointer.starts_with("/nodePools/") || origin.is_arm) continue;
    const Json scales = cluster.draft.at(pointer + "/autoscale");
    if (scales.is_object() && origin.setting["max_count"].is_absent()) {
      drop_keys(cluster.draft, pointer, {"autoscale"});
      cluster.draft.set(pointer + "/arm/properties/enableAutoScaling", true);
    }
    for (const auto& [argument, key] : {std::pair{"min_count", "minCount"}, {"max_count", "maxCount"}}) {
      if (const hcl::Value bound = origin.setting[argument].value;
          scales.is_null() && bound.number > 0 && !bound.secret)
        cluster.draft.set(fmt::format("{}/arm/properties/{}", pointer, key), hcl::to_json(bound));
    }
  }
}

// For a kubelet identity, a draft gives the cluster the user-assigned identity that AKS asks for.
void keep_system_identity(DraftedCluster& cluster) {
  if (Setting(*cluster.instance)["identity"]["type"].value.text == "SystemAssigned" &&
      cluster.draft.at("/identity").is_object())
    drop_keys(cluster.draft, "/identity", {"cluster"});
}

std::vector<std::string> unread_of(const DraftedCluster& cluster, const Configuration& configuration) {
  if (cluster.instance->written["location"].text == made_elsewhere) {
    return {"metadata.name",          "spec.location",         "spec.resourceGroup",
            "spec.kubernetesVersion", "spec.controlPlane.aks", "spec.controlPlane.private",
            "spec.network",           "spec.nodePools[0]"};
  }
  if (configuration.left_out.empty()) return {};
  // What is left out may be a further pool, or attach a route table.
  std::vector<std::string> paths{config::item_path("spec.nodePools", cluster.draft.at("/nodePools").size())};
  for (std::size_t i = 0; i < cluster.draft.at("/network/subnets").size(); ++i)
    paths.push_back(config::item_path("spec.network.subnets", i) + ".routeTable");
  return paths;
}

// Only what may be a part of a cluster.
bool may_matter(const LeftOut& left_out) {
  const bool is_module = !left_out.address.contains(left_out.type + ".");
  return is_module || std::ranges::any_of(config::words("azurerm_kubernetes_cluster", "azurerm_subnet", "azapi_"),
                                          [&](std::string_view type) { return left_out.type.starts_with(type); });
}

}  // namespace

InPlace terraform_in_place(std::shared_ptr<const Configuration> configuration,
                           std::shared_ptr<const Configuration> written) {
  Imported unheeded;
  std::vector<DraftedCluster> clusters = draft_clusters(*configuration, Purpose::Check, unheeded);
  const std::set<std::string> drafted = drafted_addresses(clusters);
  const auto is_left_over = [&](const Instance& each) { return is_a_pool(each) && !drafted.contains(each.address); };
  if (std::ranges::any_of(configuration->instances, is_left_over)) {
    configuration = std::make_shared<const Configuration>(with_clusters_made_elsewhere(*configuration, drafted));
    clusters = draft_clusters(*configuration, Purpose::Check, unheeded);
  }
  share_networks(clusters);
  std::ranges::for_each(clusters, keep_half_autoscalers);
  std::ranges::for_each(clusters, keep_system_identity);

  Lines lines(written ? *written : *configuration);
  InPlace result{.file = {.overlays = lines.layers(), .diagnostics = lines.check_waivers()}};
  const auto surroundings = std::make_shared<const Surroundings>(configuration, std::move(written), std::move(lines));
  for (const LeftOut& each : configuration->left_out) {
    if (may_matter(each)) result.unknown.push_back({each.address, each.unknown});
  }
  for (const DraftedCluster& cluster : clusters) {
    if (cluster.instance->written["location"].text == made_elsewhere)
      result.unknown.push_back({cluster.instance->address, std::string(made_elsewhere)});
    add_cluster(result, surroundings, cluster, unread_of(cluster, *configuration));
  }
  return result;
}

}  // namespace azkctl::convert
