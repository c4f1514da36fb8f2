#include "local/azure/aks/managed_cluster.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "local/azure/aks/api_server.h"
#include "local/azure/aks/automatic.h"
#include "local/azure/aks/cluster_access.h"
#include "local/azure/aks/cluster_features.h"
#include "local/azure/aks/cluster_network.h"
#include "local/azure/aks/cluster_security.h"
#include "local/azure/aks/http_proxy.h"
#include "local/azure/aks/node_group.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/aks/service_mesh.h"
#include "local/azure/aks/versions.h"
#include "local/azure/catalog.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/identity/roles.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto current_version_pointer = "/properties/currentKubernetesVersion";

// Letters and digits, with some of `inner` between them.
bool is_label(std::string_view name, std::string_view inner, std::size_t longest) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !name.empty() && name.size() <= longest && plain(name.front()) && plain(name.back()) &&
         std::ranges::all_of(name, [&](char c) { return plain(c) || inner.contains(c); });
}

// The host names end in .invalid where Azure's end in .io, so that none of them leads anywhere.
Answer<> shape_names(Subscription& subscription, const Draft& draft) {
  if (!draft.is_new()) return {};
  Json& properties = draft.body["properties"];
  const std::string prefix = core::text_at(properties, "/dnsPrefix");
  const std::string location = core::text_at(draft.body, "/location");
  if (!is_label(draft.id.name, "-_", 63)) {
    return refuse("InvalidParameter", "A cluster's name is up to 63 letters and digits, with - and _ between them.");
  }
  if (!is_label(prefix, "-", 54)) {
    return refuse("InvalidParameter", "dnsPrefix is required: up to 54 letters and digits, with - between them.");
  }
  put_default(properties, "/nodeResourceGroup", fmt::format("MC_{}_{}_{}", draft.id.group, draft.id.name, location));
  if (!is_group_name(core::text_at(properties, "/nodeResourceGroup"), 80)) {
    return refuse("InvalidParameter", "nodeResourceGroup must be a resource group's name of up to 80 characters.");
  }
  if (subscription.store.contains(node_group_of(draft.body))) {
    return refuse("NodeResourceGroupAlreadyExists", fmt::format("{} exists already.", node_group_of(draft.body)));
  }

  properties["resourceUID"] = pki::hex(pki::random_bytes(12));
  const std::string host = fmt::format("{}-{}", core::lower(prefix), pki::hex(pki::random_bytes(4)));
  properties["fqdn"] = fmt::format("{}.hcp.{}.azmk8s.invalid", host, location);
  properties["azurePortalFQDN"] = fmt::format("{}.portal.hcp.{}.azmk8s.invalid", host, location);
  return {};
}

Answer<> shape_cluster_identity(Subscription& subscription, const Draft& draft) {
  const std::string type = core::text_at(draft.body, "/identity/type");
  if (type == "SystemAssigned") {
    if (!draft.body["identity"].contains("principalId"))
      draft.body["identity"]["principalId"] = new_principal(subscription);
    draft.body["identity"]["tenantId"] = tenant_id;
    draft.body["identity"].erase("userAssignedIdentities");
  } else if (type == "UserAssigned") {
    for (const char* key : {"principalId", "tenantId"}) draft.body["identity"].erase(key);
    Json& identities = draft.body["identity"]["userAssignedIdentities"];
    if (!identities.is_object() || identities.size() != 1 || !subscription.store.contains(identities.begin().key())) {
      return refuse_at_gateway(400, "FailedIdentityOperation",
                               "userAssignedIdentities must name one identity that exists.");
    }
    const core::Document identity = subscription.store.find(identities.begin().key());
    identities.front() = {{"clientId", core::at(*identity, "/properties/clientId")},
                          {"principalId", core::at(*identity, "/properties/principalId")}};
  } else if (core::text_at(draft.body, "/properties/servicePrincipalProfile/clientId") == "msi") {
    return refuse("InvalidParameter", "A cluster needs an identity or a servicePrincipalProfile.");
  }
  core::erase(draft.body, "/properties/servicePrincipalProfile/secret");
  return {};
}

bool is_windows_password(std::string_view password) {
  const auto kind_of = [](unsigned char c) {
    return std::islower(c) != 0 ? 'a' : std::isupper(c) != 0 ? 'A' : std::isdigit(c) != 0 ? '0' : '-';
  };
  const auto kinds = std::ranges::count_if(std::string_view("aA0-"),
                                           [&](char kind) { return std::ranges::contains(password, kind, kind_of); });
  return password.size() >= 14 && password.size() <= 123 && kinds >= 3;
}

// The password is never returned, and an update may leave it out.
Answer<> shape_logins(Subscription& /*subscription*/, const Draft& draft) {
  Json& properties = draft.body["properties"];
  if (properties.contains("linuxProfile") &&
      (core::text_at(properties, "/linuxProfile/adminUsername").empty() ||
       !core::text_at(properties, "/linuxProfile/ssh/publicKeys/0/keyData").starts_with("ssh-"))) {
    return refuse("InvalidParameter", "linuxProfile needs an adminUsername and an SSH public key.");
  }
  if (!properties.contains("windowsProfile")) {
    // Asking for Azure CNI by name brings a profile along: github.com/Azure/AKS/issues/1545. Getting it by default does
    // not, as azure-cli's recordings show.
    if (draft.is_new() && core::text_at(draft.request, "/properties/networkProfile/networkPlugin") == "azure") {
      properties["windowsProfile"] = {{"adminUsername", "azureuser"}, {"enableCSIProxy", true}};
    }
    return {};
  }
  const std::string password = core::text_at(properties, "/windowsProfile/adminPassword");
  if (core::text_at(properties, "/windowsProfile/adminUsername").empty()) {
    return refuse("InvalidParameter", "windowsProfile needs an adminUsername.");
  }
  if ((draft.is_new() || !password.empty()) && !is_windows_password(password)) {
    return refuse(
        "WindowsProfilePasswordInvalid",
        "The Windows password needs 14 to 123 characters, and three of lower case, upper case, digits and others.");
  }
  core::erase(properties, "/windowsProfile/adminPassword");
  put_default(properties, "/windowsProfile/enableCSIProxy", true);
  return {};
}

// https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
Answer<> shape_control_plane_version(Subscription& /*subscription*/, const Draft& draft) {
  const core::Version usual{default_kubernetes_version.major, default_kubernetes_version.minor};
  put_default(draft.body, "/properties/kubernetesVersion", fmt::to_string(usual));
  const core::Version version = TRY(resolve_version(core::text_at(draft.body, "/properties/kubernetesVersion"),
                                                    core::text_at(draft.before, current_version_pointer)));
  const core::Version before = draft.is_new() ? version : version_at(draft.before, current_version_pointer);
  if (version < before || version.minor > before.minor + 1) {
    return refuse("OperationNotAllowed",
                  fmt::format("Kubernetes goes up one minor at a time, so not from {} to {}.", before, version));
  }
  core::put(draft.body, current_version_pointer, fmt::to_string(version));
  core::put(draft.body, state_pointer, draft.is_new() ? "Creating" : version > before ? "Upgrading" : "Updating");
  return {};
}

// https://learn.microsoft.com/azure/aks/auto-upgrade-cluster#control-plane-upgrade-constraints
Answer<> check_pools_upgrade_too(Subscription& /*subscription*/, const Draft& draft) {
  const std::string channel = core::text_at(draft.before, "/properties/autoUpgradeProfile/upgradeChannel");
  if (channel.empty() || channel == "none" || channel == "node-image" ||
      core::text_at(draft.body, state_pointer) != "Upgrading")
    return {};
  const Json& profiles = core::list_at(draft.request, "/properties/agentPoolProfiles");
  const auto upgrades_too = [&](const Json& profile) {
    return core::at(profile, "/orchestratorVersion") == core::at(draft.body, "/properties/kubernetesVersion");
  };
  if (!profiles.empty() && std::ranges::all_of(profiles, upgrades_too)) return {};
  return refuse("NotAllAgentPoolOrchestratorVersionSpecifiedAndUnchanged",
                "With an upgrade channel, every agent pool is upgraded together with the control plane.");
}

// Turns agentPoolProfiles into children. Only the creation may add one: https://github.com/microsoft/tyger/issues/121
Answer<> shape_profiles(Subscription& subscription, const Draft& draft) {
  Json& properties = draft.body["properties"];
  Json pools = Json::array();
  for (Json profile : core::list_at(properties, "/agentPoolProfiles")) {
    const std::string name = core::text_at(profile, "/name");
    if (!draft.is_new() && !subscription.store.contains(fmt::format("{}/agentPools/{}", draft.id.text, name))) {
      return refuse("BadRequest", fmt::format("The agent pool '{}' is new. Add it through agentPools.", name));
    }
    core::erase(profile, "/name");
    pools.push_back({{"name", name}, {"properties", std::move(profile)}});
  }
  if (draft.is_new() && pools.empty()) return refuse("InvalidParameter", "agentPoolProfiles is required.");
  if (draft.is_new() && (core::lower(core::text_at(pools, "/0/properties/osType")) == "windows" ||
                         core::lower(core::text_at(pools, "/0/properties/scaleSetPriority")) == "spot")) {
    return refuse("InvalidParameter", "A cluster's first agent pool can be neither Windows nor Spot.");
  }
  properties.erase("agentPoolProfiles");
  properties["agentPools"] = std::move(pools);
  return {};
}

// For a cluster that does not run: well-formed, and of no use.
ApiServer absent_api_server() {
  const pki::Identity nobody = pki::make_authority("nobody");
  return {.port = 443,
          .authority = nobody.certificate,
          .client_certificate = nobody.certificate,
          .client_key = nobody.key,
          .token = core::Secret(pki::hex(pki::random_bytes(32)))};
}

// A name that YAML would read as a number or a truth value needs quotes.
std::string yaml_name(const std::string& name) {
  const bool plain = std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                     !std::string_view(" y n yes no on off true false null ").contains(" " + core::lower(name) + " ");
  return plain ? name : '"' + name + '"';
}

}  // namespace

Answer<> shape_cluster(Subscription& subscription, const Draft& draft) {
  draft.body["type"] = "Microsoft.ContainerService/ManagedClusters";
  draft.body.erase("etag");
  if (draft.body["tags"].empty()) draft.body.erase("tags");
  for (const auto step :
       {shape_automatic, shape_names, shape_cluster_identity, shape_control_plane_version, shape_cluster_access,
        shape_logins, check_pools_upgrade_too, shape_cluster_features, shape_service_mesh, shape_profiles,
        shape_cluster_network, shape_api_server, shape_cluster_security, shape_http_proxy}) {
    TRY(step(subscription, draft));
  }
  return {};
}

Answer<> check_cluster(const Subscription& subscription, const std::string& id) {
  const core::Document cluster = subscription.store.find(id);
  std::vector<core::Document> pools = subscription.store.below(id, pool_type);
  std::erase_if(pools, [](const core::Document& pool) { return core::text_at(*pool, state_pointer) == "Deleting"; });
  if (std::ranges::none_of(pools,
                           [](const auto& pool) { return core::text_at(*pool, "/properties/mode") == "System"; })) {
    return refuse("MustDefineAtLeastOneSystemPool", "A cluster must have a System pool.");
  }
  const core::Version version = version_at(*cluster, current_version_pointer);
  for (const core::Document& pool : pools) {
    const core::Version own = version_at(*pool, "/properties/currentOrchestratorVersion");
    if (own <= version && own.minor + 3 >= version.minor) continue;
    return refuse(
        "NodePoolMcVersionIncompatible",
        fmt::format("The pool '{}' at {} must be up to three minors behind the control plane at {}, never ahead.",
                    core::text_at(*pool, "/name"), own, version));
  }
  for (const auto check : {check_auto_provisioning, check_proxy_pools, check_api_subnet_is_apart})
    TRY(check(*cluster, pools));
  return check_cluster_network(subscription, *cluster, pools);
}

Answer<> realize_cluster(Subscription& subscription, const Draft& draft) {
  if (!draft.is_new()) return roll_out_cluster_change(subscription, draft);
  subscription.effects.failure = failure_of_nodes(subscription.store, draft.body);
  return {};
}

void show_cluster(const Subscription& /*subscription*/, Json& cluster) {
  Json& properties = cluster["properties"];
  for (Json& pool : properties["agentPools"]) {
    pool["properties"]["name"] = pool["name"];
    properties["agentPoolProfiles"].push_back(std::move(pool["properties"]));
  }
  properties.erase("agentPools");
}

Answer<Reply> list_credentials(Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document cluster = TRY(require(subscription, id));
  const Json& properties = cluster->at("properties");
  const auto running = subscription.api_servers.find(core::text_at(properties, "/resourceUID"));
  const bool serves = running != subscription.api_servers.end() && running->second;
  if (core::text_at(*cluster, state_pointer) == "Creating" || (subscription.options.real_kubernetes && !serves)) {
    return refuse("ControlPlaneNotFound", fmt::format("The cluster '{}' has no control plane now.", id.name), 404);
  }

  const ApiServer server = serves ? *running->second : absent_api_server();
  const std::string host = properties.value("privateFQDN", serves ? "127.0.0.1" : core::text_at(properties, "/fqdn"));
  const std::string kind = core::contains_ignoring_case(call.id.type, "Admin") ? "clusterAdmin" : "clusterUser";
  if (kind == "clusterAdmin" && core::flag_at(properties, "/disableLocalAccounts"))
    return refuse("BadRequest", "The cluster's local accounts are disabled, so it hands out no static credential.");
  const std::string login =
      kind == "clusterUser" && uses_entra(*cluster)
          ? entra_user()
          : fmt::format("    client-certificate-data: {}\n    client-key-data: {}\n    token: {}\n",
                        pki::base64(server.client_certificate), pki::base64(server.client_key.reveal()),
                        server.token.reveal());
  const std::string name = core::text_at(*cluster, "/name");
  const std::string kubeconfig =
      fmt::format(
#include "local/azure/aks/kubeconfig.yaml.inc"
          , fmt::arg("server", fmt::format("https://{}:{}", host, server.port)), fmt::arg("cluster", yaml_name(name)),
          fmt::arg("user", fmt::format("{}_{}_{}", kind, id.group, name)),
          fmt::arg("authority", pki::base64(server.authority))) +
      login;
  return Reply{.body = Json{{"kubeconfigs", Json::array({{{"name", kind}, {"value", pki::base64(kubeconfig)}}})}}};
}

}  // namespace azkctl::local::azure
