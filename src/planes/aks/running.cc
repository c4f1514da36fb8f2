// An AKS cluster's body as the file that would describe it, as far as the cost and the retirements read one.

#include <nlohmann/json.hpp>

#include "blueprint/aks/network_profile.h"
#include "blueprint/live_values.h"
#include "planes/aks/plane.h"

namespace azkctl::planes {
namespace {

config::NodePool running_agent_pool(const Json& profile) {
  config::NodePool pool{.name = core::text_at(profile, "/name"),
                        .vm_size = core::text_at(profile, "/vmSize"),
                        .count = blueprint::number_at(profile, "/count"),
                        .mode = blueprint::choice_at<config::Mode>(profile, "/mode"),
                        .zones = blueprint::zones_at(profile, "/availabilityZones"),
                        .os = blueprint::choice_at<config::Os>(profile, "/osType"),
                        .os_disk = {blueprint::choice_at<config::DiskType>(profile, "/osDiskType"),
                                    blueprint::number_at(profile, "/osDiskSizeGB")},
                        .kubernetes_version = blueprint::version_at(profile, "/currentOrchestratorVersion"),
                        .fips = core::flag_at(profile, "/enableFIPS"),
                        .public_ips = core::flag_at(profile, "/enableNodePublicIP"),
                        .arm = Json{{"properties", profile}}};
  if (core::flag_at(profile, "/enableAutoScaling"))
    pool.autoscale = {blueprint::number_at(profile, "/minCount").value_or(0),
                      blueprint::number_at(profile, "/maxCount").value_or(0)};
  if (std::string sku = core::text_at(profile, "/osSKU"); !sku.empty()) pool.os_sku = std::move(sku);
  if (core::text_at(profile, "/scaleSetPriority") == "Spot") pool.spot.emplace();
  return pool;
}

// A NAT gateway in a VNet of the user's is none of AKS's, so it counts as routing.
config::Outbound running_outbound(const Json& network) {
  using enum config::OutboundType;
  const std::string type = core::lower(core::text_at(network, "/outboundType"));
  if (type == "managednatgateway")
    return {.type = NatGateway,
            .ips = blueprint::number_at(network, "/natGatewayProfile/managedOutboundIPProfile/count")};
  if (type != "loadbalancer") return {.type = UserDefinedRouting};
  return {.type = LoadBalancer, .ips = blueprint::number_at(network, "/loadBalancerProfile/managedOutboundIPs/count")};
}

}  // namespace

std::optional<config::Cluster> AksPlane::running(const blueprint::Site& site, const engine::State& state) const {
  const Json& body = body_in(state, site.id);
  if (body.is_null()) return std::nullopt;
  const Json& network = core::at(body, "/properties/networkProfile");
  config::Cluster cluster{
      .name = site.cluster.name,
      .location = site.cluster.location,
      .kubernetes_version = blueprint::version_at(body, "/properties/currentKubernetesVersion"),
      .network = {.plugin = blueprint::plugin_of(body),
                  .policy = blueprint::choice_at<config::Policy>(network, "/networkPolicy"),
                  .dataplane = blueprint::choice_at<config::Dataplane>(network, "/networkDataplane"),
                  .outbound = running_outbound(network)},
      .waive = site.cluster.waive};
  config::Aks& aks = cluster.control_plane.aks;
  aks.tier = blueprint::choice_at<config::Tier>(body, "/sku/tier").value_or(config::Tier::Free);
  aks.long_term_support = core::at(body, "/properties/supportPlan") == "AKSLongTermSupport";
  aks.arm = state.at(site.id);
  if (const Json& routing = core::at(body, "/properties/ingressProfile/webAppRouting");
      core::flag_at(routing, "/enabled"))
    aks.features.app_routing = {
        .nginx = blueprint::choice_at<config::Nginx>(routing, "/nginx/defaultIngressControllerType")};
  for (const Json& profile : core::list_at(body, "/properties/agentPoolProfiles"))
    cluster.node_pools.push_back(running_agent_pool(profile));
  return cluster;
}

}  // namespace azkctl::planes
