// Rules for those entries of `resources` that the cluster depends on, beyond what their types say.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

void check_window_entry(Review& review, const config::ArmResource& entry, const std::string& path) {
  const auto kind = std::ranges::find(config::window_kinds, entry.name, &config::WindowKind::name);
  if (kind != config::window_kinds.end()) return;
  review.add("maintenance-window", path + ".name",
             "AKS takes only the maintenance configurations default, aksManagedAutoUpgradeSchedule and "
             "aksManagedNodeOSUpgradeSchedule",
             {advise("use one of those names"), advise("write the window under controlPlane.aks.maintenance")});
}

struct Route {
  std::string path;
  const Json* properties = nullptr;
};

std::vector<Route> routes_of(const config::Cluster& cluster, const std::string& table) {
  std::vector<Route> routes;
  for (std::size_t i = 0; i < cluster.resources.size(); ++i) {
    const config::ArmResource& entry = cluster.resources[i];
    const std::string body = config::item_path("spec.resources", i) + ".body.properties";
    if (entry.parent == table) routes.push_back({body, &core::at(*entry.body, "/properties")});
    const Json& listed = core::list_at(*entry.body, "/properties/routes");
    for (std::size_t j = 0; entry.name == table && j < listed.size(); ++j)
      routes.push_back({config::item_path(body + ".routes", j) + ".properties", &core::at(listed[j], "/properties")});
  }
  return routes;
}

// learn.microsoft.com/azure/aks/egress-udr.
void check_routes(Review& review, const std::string& table, bool is_egress_table) {
  for (const auto& [path, properties] : routes_of(review.cluster, table)) {
    const std::string hop = core::lower(core::text_at(*properties, "/nextHopType"));
    if (!review.is_sound(path)) continue;
    if (hop == "virtualappliance" && core::at(*properties, "/nextHopIpAddress").is_null()) {
      review.add("route", path + ".nextHopType", "a route to a VirtualAppliance needs the appliance's address",
                 {advise("add nextHopIpAddress")});
    } else if (is_egress_table && core::at(*properties, "/addressPrefix") == "0.0.0.0/0" &&
               (hop == "internet" || hop == "none" || hop == "vnetlocal")) {
      review.add("route", path + ".nextHopType",
                 "with UserDefinedRouting, AKS takes 0.0.0.0/0 only to a VirtualAppliance or a VirtualNetworkGateway",
                 {advise("route 0.0.0.0/0 to your firewall"), advise("write outbound.type: LoadBalancer")});
    }
  }
}

}  // namespace

void check_known_entries(Review& review) {
  const config::Cluster& cluster = review.cluster;
  for (std::size_t i = 0; i < cluster.resources.size(); ++i) {
    const config::ArmResource& entry = cluster.resources[i];
    if (core::equals_ignoring_case(entry.type, types::maintenance_window))
      check_window_entry(review, entry, config::item_path("spec.resources", i));
    if (!core::equals_ignoring_case(entry.type, types::route_table)) continue;
    const auto routes_nodes = [&](const config::NodePool& pool) {
      const std::optional<config::Subnet> subnet = config::subnet(cluster, pool);
      return subnet && subnet->route_table == entry.name;
    };
    check_routes(review, entry.name,
                 review.on_aks && config::outbound_type(cluster) == config::OutboundType::UserDefinedRouting &&
                     std::ranges::any_of(cluster.node_pools, routes_nodes));
  }
}

}  // namespace azkctl::rules
