// What Azure tells of an AKS cluster: its health, and what other systems must be told.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "planes/aks/plane.h"
#include "planes/hosted/datastores.h"

namespace azkctl::planes {
namespace {

std::string state_of(const Json& body) {
  const bool stopped = engine::status_of(body) == engine::Status::Succeeded && engine::is_stopped(body);
  return stopped ? "Stopped" : core::text_at(body, "/properties/provisioningState");
}

PoolHealth pool_health(const Json& body, core::Time now) {
  const Json& properties = core::at(body, "/properties");
  PoolHealth pool{.name = core::text_at(body, "/name"),
                  .mode = core::text_at(properties, "/mode"),
                  .vm_size = core::text_at(properties, "/vmSize"),
                  .os = core::text_at(properties, "/osType"),
                  .spot = core::text_at(properties, "/scaleSetPriority") == "Spot",
                  .version = core::text_at(properties, "/currentOrchestratorVersion"),
                  .state = state_of(body),
                  .count = core::integer_at(properties, "/count"),
                  .image_age = age_of_image(core::text_at(properties, "/nodeImageVersion"), now)};
  if (core::flag_at(properties, "/enableAutoScaling")) {
    pool.autoscale = {static_cast<int>(core::integer_at(properties, "/minCount")),
                      static_cast<int>(core::integer_at(properties, "/maxCount"))};
  }
  return pool;
}

// With Azure's reason, where it keeps one.
std::string failure_words(const Json& body) {
  const Json& error = core::at(body, "/properties/status/provisioningError");
  const std::string code = core::text_at(error, "/code");
  return fmt::format("failed{}; `azkctl apply` sends it again",
                     code.empty() ? "" : fmt::format(" with {}: {}", code, core::text_at(error, "/message")));
}

std::string host_of(const Json& cluster) {
  const std::string inside = core::text_at(cluster, "/properties/privateFQDN");
  return inside.empty() ? core::text_at(cluster, "/properties/fqdn") : inside;
}

// One that AKS made or was given, as it lists it in the cluster's body.
Json profile_identity(const Json& profile) {
  if (core::text_at(profile, "/clientId").empty()) return nullptr;
  return {{"id", text_or_null(profile, "/resourceId")},
          {"clientId", text_or_null(profile, "/clientId")},
          {"principalId", text_or_null(profile, "/objectId")}};
}

Json control_plane_identity(const Json& cluster) {
  const Json& assigned = core::at(cluster, "/identity/userAssignedIdentities");
  const bool is_users = assigned.is_object() && !assigned.empty();
  const Json& ids = is_users ? assigned.front() : core::at(cluster, "/identity");
  if (core::text_at(ids, "/principalId").empty()) return nullptr;
  return {{"id", is_users ? Json(assigned.begin().key()) : Json()},
          {"clientId", text_or_null(ids, "/clientId")},
          {"principalId", text_or_null(ids, "/principalId")}};
}

}  // namespace

Result<engine::State> AksPlane::describe(const Session& session, const Target& target, Health& health) const {
  const blueprint::Site site = target.site();
  const core::Document cluster = TRY(session.arm.get(arm::path_of(health.id)));
  if (cluster->is_null()) return {};
  health.location = core::text_at(*cluster, "/location");
  health.version = core::text_at(*cluster, "/properties/currentKubernetesVersion");
  health.state = state_of(*cluster);
  health.endpoint = host_of(*cluster);
  if (engine::owner_of(*cluster, engine::Mark::TopTags, health.id).identity != site.owner)
    health.notes.emplace_back("azkctl did not create this cluster");
  if (engine::status_of(*cluster) == engine::Status::Failed)
    health.problems.push_back("the cluster's last operation " + failure_words(*cluster));

  const std::vector<core::Document> pools = TRY(session.arm.list(arm::list_path(health.id, types::agent_pool)));
  for (const core::Document& pool : pools) {
    health.pools.push_back(pool_health(*pool, session.clock.now()));
    const std::string& name = health.pools.back().name;
    if (engine::status_of(*pool) == engine::Status::Failed)
      health.problems.push_back(fmt::format("the last operation on pool {} {}", name, failure_words(*pool)));
    note_temporary_pool(name, core::at(*pool, "/properties/tags"), health);
  }
  return engine::State{{site.id, cluster}};
}

// Only an AKS cluster hosts tenants.
Result<> AksPlane::examine(const Session& /*session*/, const blueprint::Site& /*site*/, const engine::State& /*state*/,
                           ClusterApi& api, Health& health) const {
  return examine_datastores(TRY(api.client()), health);
}

Result<std::optional<Outputs>> AksPlane::read_outputs(const Session& session, const Target& target) const {
  const core::Document cluster = TRY(session.arm.get(arm::path_of(target.site().id)));
  if (cluster->is_null()) return std::nullopt;
  const Json& properties = core::at(*cluster, "/properties");
  Json values;
  values["nodeResourceGroup"] = text_or_null(properties, "/nodeResourceGroup");
  values["oidcIssuer"] = text_or_null(properties, "/oidcIssuerProfile/issuerURL");
  values["identities"] = {{"cluster", control_plane_identity(*cluster)},
                          {"kubelet", profile_identity(core::at(properties, "/identityProfile/kubeletidentity"))}};
  for (const char* profiles : {"/addonProfiles", "/ingressProfile"}) {
    for (const auto& [name, addon] : core::at(properties, profiles).items()) {
      if (Json identity = profile_identity(core::at(addon, "/identity")); !identity.is_null())
        values["addonIdentities"][name] = std::move(identity);
    }
  }

  const Json& network = core::at(properties, "/networkProfile");
  const std::string type = core::lower(core::text_at(network, "/outboundType"));
  Egress egress{.is_routed = type != "loadbalancer" && !type.ends_with("natgateway")};
  egress.add_addresses(core::list_at(network, type == "loadbalancer" ? "/loadBalancerProfile/effectiveOutboundIPs"
                                                                     : "/natGatewayProfile/effectiveOutboundIPs"));
  for (const Json& pool : core::list_at(properties, "/agentPoolProfiles")) {
    for (const char* key : {"/vnetSubnetID", "/podSubnetID"}) {
      if (!core::text_at(pool, key).empty()) egress.subnets.emplace(core::text_at(pool, key));
    }
  }
  return Outputs{.values = std::move(values), .endpoint = host_of(*cluster), .egress = std::move(egress)};
}

}  // namespace azkctl::planes
