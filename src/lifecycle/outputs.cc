#include "lifecycle/outputs.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/creation_settings.h"
#include "blueprint/load_balancers.h"
#include "config/defaults.h"
#include "lifecycle/kubeadm_api.h"
#include "lifecycle/survey.h"
#include "lifecycle/tenant_network.h"

namespace azkctl::lifecycle {
namespace {

Json text_or_null(const Json& body, std::string_view pointer) {
  const std::string text = core::text_at(body, pointer);
  return text.empty() ? Json() : Json(text);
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

// Where the nodes' traffic leaves, if not through something of the user's own.
struct WaysOut {
  bool is_routed = false;
  std::set<ResourceId> addresses;  // Single ones and prefixes.
  std::set<ResourceId> subnets;    // Any of them may have a NAT gateway, which then comes first.

  void add_addresses(const Json& links) {
    for (const Json& link : links) addresses.emplace(core::text_at(link, "/id"));
  }
};

class OutputReader {
 public:
  explicit OutputReader(const Session& session) : session_(session) {}

  Result<Json> read(const Target& target) && {
    const blueprint::Site site = target.site();
    outputs_ = {{"name", target.cluster.name},
                {"id", site.id.text()},
                {"subscriptionId", target.subscription},
                {"resourceGroup", site.group.name()},
                {"nodeResourceGroup", site.group.name()},
                {"endpoint", nullptr},
                {"oidcIssuer", nullptr},
                {"addonIdentities", Json::object()},
                {"workloadIdentities", Json::object()},
                {"notes", Json::array()}};
    const WaysOut ways = TRY(target.cluster.plane == config::Plane::Aks ? read_aks(site) : read_machines(target));
    outputs_["egressAddresses"] = TRY(or_noted("the egress addresses", egress_of(ways)));
    if (!target.cluster.workload_identities) return std::move(outputs_);
    for (const config::WorkloadIdentity& workload : *target.cluster.workload_identities) {
      Json identity = TRY(identity_at(site.identity_of(workload)));
      if (!identity.is_null()) {
        identity["namespace"] = workload.namespace_name;
        identity["serviceAccount"] = workload.service_account.value_or(workload.name);
      }
      outputs_["workloadIdentities"][workload.name] = std::move(identity);
    }
    return std::move(outputs_);
  }

 private:
  static std::unexpected<Error> absent(const blueprint::Site& site) {
    return fail(fmt::format("the cluster {} does not exist", site.cluster.name), "`azkctl apply` creates it");
  }

  Result<WaysOut> read_aks(const blueprint::Site& site) {
    const core::Document cluster = TRY(session_.arm.get(arm::path_of(site.id)));
    if (cluster->is_null()) return absent(site);
    const Json& properties = core::at(*cluster, "/properties");
    outputs_["nodeResourceGroup"] = text_or_null(properties, "/nodeResourceGroup");
    outputs_["endpoint"] =
        text_or_null(properties, core::text_at(properties, "/privateFQDN").empty() ? "/fqdn" : "/privateFQDN");
    outputs_["oidcIssuer"] = text_or_null(properties, "/oidcIssuerProfile/issuerURL");
    outputs_["identities"] = {{"cluster", control_plane_identity(*cluster)},
                              {"kubelet", profile_identity(core::at(properties, "/identityProfile/kubeletidentity"))}};
    for (const char* profiles : {"/addonProfiles", "/ingressProfile"}) {
      for (const auto& [name, addon] : core::at(properties, profiles).items()) {
        if (Json identity = profile_identity(core::at(addon, "/identity")); !identity.is_null())
          outputs_["addonIdentities"][name] = std::move(identity);
      }
    }

    const Json& network = core::at(properties, "/networkProfile");
    const std::string type = core::lower(core::text_at(network, "/outboundType"));
    WaysOut ways{.is_routed = type != "loadbalancer" && !type.ends_with("natgateway")};
    ways.add_addresses(core::list_at(network, type == "loadbalancer" ? "/loadBalancerProfile/effectiveOutboundIPs"
                                                                     : "/natGatewayProfile/effectiveOutboundIPs"));
    for (const Json& pool : core::list_at(properties, "/agentPoolProfiles")) {
      for (const char* key : {"/vnetSubnetID", "/podSubnetID"}) {
        if (!core::text_at(pool, key).empty()) ways.subnets.emplace(core::text_at(pool, key));
      }
    }
    return ways;
  }

  Result<WaysOut> read_machines(const Target& target) {
    Survey survey(session_);
    TRY(survey.find(std::span(&target, 1)));
    Target live = with_live_values(target, survey.state());
    if (blueprint::creation_record(live.site(), survey.state()).is_null()) return absent(live.site());
    TRY(settle_network(session_, std::span(&live, 1), std::span(&target, 1), survey.state()));
    const blueprint::Site site = live.site();
    const bool is_tenant = live.cluster.plane == config::Plane::Hosted;
    if (is_tenant) {
      outputs_["notes"].push_back("a tenant's endpoint is kept in its management cluster: see `azkctl status`");
    } else {
      const auto address = [](const bootstrap::Endpoint& endpoint) { return Json(endpoint.address); };
      outputs_["endpoint"] = TRY(or_noted("the endpoint", read_endpoint(session_, site).transform(address)));
    }
    const Json own = TRY(identity_at(site.identity));
    const Json kubelet = is_tenant                       ? own
                         : site.kubelet_identity.empty() ? Json()
                                                         : TRY(identity_at(site.kubelet_identity));
    outputs_["identities"] = {{"cluster", own}, {"kubelet", kubelet}};

    WaysOut ways{.is_routed = config::outbound_type(live.cluster) == config::OutboundType::UserDefinedRouting};
    ways.addresses.insert_range(blueprint::egress_addresses(site));
    for (const config::Subnet& subnet : config::subnets(live.cluster)) ways.subnets.insert(site.subnet(subnet.name));
    return ways;
  }

  // All or nothing, since a part would make a wrong allow list.
  Result<Json> egress_of(WaysOut ways) const {
    if (ways.is_routed) return fail("traffic follows your own routes, and leaves from your firewall's addresses");
    for (const ResourceId& id : ways.subnets) {
      const ResourceId gateway(core::text_at(*TRY(existing(id)), "/properties/natGateway/id"));
      if (gateway.empty()) continue;
      const core::Document body = TRY(existing(gateway));
      ways.add_addresses(core::list_at(*body, "/properties/publicIpAddresses"));
      ways.add_addresses(core::list_at(*body, "/properties/publicIpPrefixes"));
    }
    std::set<std::string> addresses;
    for (const ResourceId& id : ways.addresses) {
      const std::string address = core::text_at(
          *TRY(existing(id)), id.is_a(types::public_ip_prefix) ? "/properties/ipPrefix" : "/properties/ipAddress");
      if (address.empty()) return fail(fmt::format("{} has no address yet", id));
      addresses.insert(address);
    }
    if (addresses.empty()) return fail("Azure lists none");
    return Json(addresses);
  }

  Result<Json> identity_at(const ResourceId& id) {
    return or_noted("the identity " + id.name(), existing(id).transform([&](const core::Document& body) {
      return Json{{"id", id.text()},
                  {"clientId", text_or_null(*body, "/properties/clientId")},
                  {"principalId", text_or_null(*body, "/properties/principalId")}};
    }));
  }

  Result<core::Document> existing(const ResourceId& id) const {
    core::Document body = TRY(session_.arm.get(arm::path_of(id)));
    if (body->is_null()) return fail(fmt::format("{} does not exist", id));
    return body;
  }

  // What is not there, or is closed to this login, is null. A failure of Azure's is the command's.
  Result<Json> or_noted(const std::string& what, Result<Json> value) {
    if (value || (!value.error().code.empty() && value.error().code != "AuthorizationFailed")) return value;
    outputs_["notes"].push_back(fmt::format("{} cannot be told: {}", what, value.error().message));
    return Json();
  }

  const Session& session_;
  Json outputs_;
};

}  // namespace

Result<Json> read_outputs(const Session& session, const Target& target) { return OutputReader(session).read(target); }

}  // namespace azkctl::lifecycle
