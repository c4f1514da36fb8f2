// The clusters of a Terraform configuration, checked where they are.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "convert/in_place/assembly.h"
#include "convert/in_place/elsewhere.h"
#include "convert/in_place/provider_refusals.h"

namespace azkctl::convert {
namespace {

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

// The provider refuses autoscaling without a range, and a range without autoscaling. The key `autoscale` can express
// neither mistake, so they go under `arm`, where the rules for patches report them.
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

// A draft adds the user-assigned identity that AKS needs beside a kubelet identity. A check must see what was written.
void keep_system_identity(DraftedCluster& cluster) {
  if (Setting(*cluster.instance)["identity"]["type"].value.text == "SystemAssigned" &&
      cluster.draft.at("/identity").is_object())
    drop_keys(cluster.draft, "/identity", {"cluster"});
}

// A pool's count must lie in the autoscaler's range only when the pool is created. So the count of a pool that exists
// is clamped, and that of a pool which is only in the files is not.
void leave_counts_to_autoscalers(DraftedCluster& cluster) {
  for (const auto& [pointer, origin] : cluster.origins) {
    const Instance& resource = *origin.setting.instance;
    const Json part = cluster.draft.at(pointer);
    const bool runs = resource.written["id"].is(hcl::Kind::Text);
    if (!runs || !std::ranges::all_of(config::words("/count", "/autoscale/min", "/autoscale/max"),
                                      [&](std::string_view key) { return core::at(part, key).is_number(); }))
      continue;
    cluster.draft.set(pointer + "/count",
                      std::max(std::min(part["count"], part["autoscale"]["max"]), part["autoscale"]["min"]));
  }
}

bool is_module(const LeftOut& left_out) { return !left_out.address.contains(left_out.type + "."); }

bool may_be_pools(const LeftOut& left_out) {
  return is_module(left_out) || left_out.type.starts_with("azurerm_kubernetes_cluster") ||
         left_out.type == "azapi_resource";
}

bool may_matter(const LeftOut& left_out) {
  return may_be_pools(left_out) || left_out.type.starts_with("azurerm_subnet") || left_out.type.starts_with("azapi_");
}

std::vector<std::string> unread_of(const DraftedCluster& cluster, const Configuration& configuration) {
  if (is_made_elsewhere(*cluster.instance)) return defaulted_paths(*cluster.instance);
  std::vector<std::string> paths;
  if (std::ranges::any_of(configuration.left_out, may_be_pools))
    paths.push_back(config::item_path("spec.nodePools", cluster.draft.at("/nodePools").size()));
  if (std::ranges::none_of(configuration.left_out, may_matter)) return paths;
  for (std::size_t i = 0; i < cluster.draft.at("/network/subnets").size(); ++i)
    paths.push_back(config::item_path("spec.network.subnets", i) + ".routeTable");
  return paths;
}

}  // namespace

InPlace terraform_in_place(std::shared_ptr<const Configuration> configuration) {
  Imported unused_findings;
  std::vector<DraftedCluster> clusters = draft_clusters(*configuration, Purpose::Check, unused_findings);
  if (std::optional<Configuration> more = with_clusters_made_elsewhere(*configuration, clusters)) {
    configuration = std::make_shared<const Configuration>(*std::move(more));
    clusters = draft_clusters(*configuration, Purpose::Check, unused_findings);
  }
  share_networks(clusters);
  for (const auto restore : {keep_half_autoscalers, keep_system_identity, leave_counts_to_autoscalers})
    std::ranges::for_each(clusters, restore);

  const Configuration& files = configuration->files ? *configuration->files : *configuration;
  const auto context = std::make_shared<const TranslationContext>(configuration, Lines(files));
  const Lines& lines = context->lines;
  InPlace result{.file = {.overlays = lines.layers(), .diagnostics = lines.check_waivers()}};
  result.file.diagnostics.append_range(lines.check_undeclared(files.undeclared));
  for (const LeftOut& each : configuration->left_out | std::views::filter(may_matter))
    result.unknown.push_back(
        {.address = each.address, .source = each.unknown, .path = may_be_pools(each) ? "spec.nodePools" : ""});
  for (const DraftedCluster& cluster : clusters) {
    const std::string& address = cluster.instance->address;
    if (is_made_elsewhere(*cluster.instance))
      result.unknown.push_back({address, std::string(made_elsewhere), address, "spec"});
    add_cluster(result, context, cluster, unread_of(cluster, *configuration));
    if (!result.addresses.empty() && result.addresses.back() == address)
      result.refusals.append_range(provider_refusals(cluster, *configuration, result.file.clusters.back().source));
  }
  return result;
}

}  // namespace azkctl::convert
