#include "convert/in_place/elsewhere.h"

#include "base/core/azure_types.h"
#include "base/core/text.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view cluster_type = "azurerm_kubernetes_cluster";
constexpr std::string_view address_start = "the cluster of ";

Instance cluster_of(const Instance& pool, const InstanceIndex& index) {
  const hcl::Value& id = pool.written["kubernetes_cluster_id"];
  const ResourceId path = index.id_in(id);
  const hcl::Value open = hcl::unknown(std::string(made_elsewhere));
  const auto name_of = [&](const ResourceId& part) {
    return path.is_a(types::managed_cluster) && !hcl::has_blank(part.name()) ? hcl::text(part.name()) : open;
  };
  const std::string address = std::string(address_start) + pool.address;
  const hcl::Value first_pool = hcl::object({{"name", hcl::text("its other pools")}, {"vm_size", open}});
  hcl::Entries arguments{{"id", id.is(hcl::Kind::Text) ? id : hcl::reference(address + ".id")},
                         {"name", name_of(path)},
                         {"resource_group_name", name_of(path.group())},
                         {"location", open},
                         {"default_node_pool", hcl::list({first_pool})}};
  if (const Instance* read = index.named_by(path); read != nullptr && read->type == cluster_type) {
    for (const auto& [attribute, argument] : {std::pair{"location", "location"},
                                              {"kubernetes_version", "kubernetes_version"},
                                              {"current_kubernetes_version", "kubernetes_version"}}) {
      if (const hcl::Value& told = read->written[attribute]; told.is(hcl::Kind::Text) && !told.text.empty())
        arguments[argument] = told;
    }
  }
  return {.address = address,
          .type = std::string(cluster_type),
          .place = pool.place,
          .calls = pool.calls,
          .written = hcl::object(std::move(arguments), address)};
}

}  // namespace

std::optional<Configuration> with_clusters_made_elsewhere(const Configuration& configuration,
                                                          const std::vector<DraftedCluster>& drafts) {
  std::set<std::string_view> drafted;
  for (const DraftedCluster& cluster : drafts) {
    for (const Origin& origin : cluster.origins | std::views::values) drafted.insert(origin.setting.instance->address);
  }
  const auto is_left_over = [&](const Instance& each) {
    return each.type == "azurerm_kubernetes_cluster_node_pool" && !each.is_data && !drafted.contains(each.address);
  };
  if (std::ranges::none_of(configuration.instances, is_left_over)) return std::nullopt;

  const InstanceIndex index(configuration);
  Configuration more = configuration;
  std::map<std::string, Instance> added;  // By the id that the pools name.
  for (Instance& pool : more.instances | std::views::filter(is_left_over)) {
    const Instance& cluster =
        added.try_emplace(core::lower(pool.written["kubernetes_cluster_id"].text), cluster_of(pool, index))
            .first->second;
    pool.set_argument("kubernetes_cluster_id", cluster.written["id"]);
  }
  more.instances.append_range(added | std::views::values);
  return more;
}

bool is_made_elsewhere(const Instance& cluster) { return cluster.address.starts_with(address_start); }

std::vector<std::string> defaulted_paths(const Instance& made_elsewhere_cluster) {
  std::vector<std::string> paths{"metadata.name", "spec.resourceGroup",        "spec.controlPlane.aks",
                                 "spec.network",  "spec.controlPlane.private", "spec.nodePools[0]"};
  for (const auto& [argument, path] :
       {std::pair{"location", "spec.location"}, {"kubernetes_version", "spec.kubernetesVersion"}}) {
    if (!made_elsewhere_cluster.written[argument].is(hcl::Kind::Text)) paths.emplace_back(path);
  }
  return paths;
}

}  // namespace azkctl::convert
