#include "clients/arm/api.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/version.h"
#include "base/http/url.h"
#include "engine/ownership.h"

namespace azkctl::arm {
namespace {

struct Api {
  std::string_view type;
  std::string_view version;
  bool etags = false;
  int create_seconds = 0;
  int update_seconds = 0;
  int delete_seconds = 0;
};

// The durations are medians of the test recordings of Azure/azure-cli, Azure/azure-cli-extensions,
// Azure/azure-service-operator and kubernetes-sigs/cloud-provider-azure, 2018 to 2025, mostly of small clusters.
constexpr auto apis = std::to_array<Api>({
    {types::subscription, "2022-12-01"},
    {types::group, "2024-11-01", false, 0, 0, 62},
    // AKS's specification has ETags, but none of 815 recorded replies of its stable versions has one.
    {types::managed_cluster, "2026-05-01", false, 303, 114, 187},
    {types::agent_pool, "2026-05-01", false, 176, 98, 25},
    {types::maintenance_window, "2026-05-01"},
    {types::workspace, "2023-09-01"},
    {types::collection_rule, "2022-06-01"},
    {types::collection_association, "2022-06-01"},
    {types::collection_endpoint, "2022-06-01"},
    {types::monitor_workspace, "2023-04-03"},
    {types::cluster_extension, "2025-03-01"},
    {types::flux_configuration, "2025-04-01"},
    {types::diagnostic_setting, "2021-05-01-preview"},
    {types::vnet, "2024-03-01", true, 11, 3, 1},
    {types::subnet, "2024-03-01", true, 1, 1, 1},
    {types::peering, "2024-03-01", true, 11, 1, 10},
    {types::public_ip_prefix, "2024-03-01", true},
    {types::private_dns_zone, "2024-06-01"},
    {types::route_table, "2024-03-01", true},
    {types::nat_gateway, "2024-03-01", true, 11, 1, 1},
    {types::public_ip, "2024-03-01", true},
    {types::identity, "2023-01-31"},
    {types::federated_credential, "2023-01-31"},
    {types::role_assignment, "2022-04-01"},
    {types::role_definition, "2022-04-01"},
    {types::storage_account, "2023-05-01"},
    {types::blob_container, "2023-05-01"},
    {types::disk, "2024-03-02"},
    {types::snapshot, "2024-03-02"},
    {types::security_group, "2024-03-01", true, 1, 1, 10},
    {types::load_balancer, "2024-03-01", true, 1, 1, 1},
    {types::nic, "2024-03-01", true, 31, 1, 6},
    {types::availability_set, "2024-07-01"},
    {types::vm, "2024-07-01", true, 38, 8, 22},
    {types::vm_command, "2024-07-01"},
    {types::scale_set, "2024-07-01", true, 56, 6, 28},
    {types::scale_set_extension, "2024-07-01"},
    {types::instance, "2024-07-01", true},
    {types::instance_command, "2024-07-01"},
});

Api api_of(std::string_view type) {
  const auto* found =
      std::ranges::find_if(apis, [&](const Api& api) { return core::equals_ignoring_case(api.type, type); });
  return found != apis.end() ? *found : Api{};
}

// After an automatic upgrade AKS still echoes the version that was asked for. Once the channel is off, it takes that
// for a downgrade: github.com/Azure/azure-cli/pull/31018.
void raise_to_running_version(Json& body, const char* asked_pointer, const char* running_pointer) {
  const Result<core::Version> asked = core::parse_version(core::text_at(body, asked_pointer));
  const Result<core::Version> running = core::parse_version(core::text_at(body, running_pointer));
  if (asked && running && *asked < *running && !asked->covers(*running))
    core::put(body, asked_pointer, fmt::to_string(*running));
}

}  // namespace

std::string path_of(const ResourceId& id, std::string_view action) {
  return fmt::format("{}{}?api-version={}", http::escape_path(id.text()), action, api_of(id.type()).version);
}

std::string path_of(const engine::Resource& resource) {
  if (resource.api_version.empty()) return path_of(resource.id);
  return fmt::format("{}?api-version={}", http::escape_path(resource.id.text()), http::escape(resource.api_version));
}

std::string_view version_of(std::string_view type) { return api_of(type).version; }

std::string list_path(const ResourceId& scope, std::string_view type, std::string_view filter) {
  const auto last = type.rfind('/');
  const bool is_child = last == std::string_view::npos || scope.is_a(type.substr(0, last));
  return fmt::format("{}/{}{}?api-version={}{}{}", http::escape_path(scope.text()), is_child ? "" : "providers/",
                     is_child ? type.substr(last + 1) : type, api_of(type).version,
                     filter.empty() ? "" : "&$filter=", http::escape(filter));
}

std::string contents_path(const ResourceId& group) { return path_of(group, "/resources"); }

std::string skus_path(const ResourceId& subscription, std::string_view region) {
  return fmt::format("{}/providers/Microsoft.Compute/skus?api-version=2021-07-01&$filter={}", subscription,
                     http::escape(fmt::format("location eq '{}'", region)));
}

std::string versions_path(const ResourceId& subscription, std::string_view region) {
  return fmt::format("{}/providers/Microsoft.ContainerService/locations/{}/kubernetesVersions?api-version=2026-05-01",
                     subscription, region);
}

bool is_aks_cluster_or_pool(const ResourceId& id) {
  return id.is_a(types::managed_cluster) || id.is_a(types::agent_pool);
}

bool has_etags(const ResourceId& id) { return api_of(id.type()).etags; }

Call guarded(Call call, const ResourceId& id, const core::Document& live) {
  const bool is_of_aks = is_aks_cluster_or_pool(id);
  if (has_etags(id) || is_of_aks) {
    if (live->is_null()) call.headers["If-None-Match"] = "*";
    for (const std::string_view pointer : {"/etag", "/eTag", "/properties/eTag"}) {
      if (std::string etag = core::text_at(*live, pointer); !etag.empty()) call.headers["If-Match"] = std::move(etag);
    }
  }
  if (is_of_aks || (!has_etags(id) && !live->is_null())) call.made_from = live;
  return call;
}

Json writable(const ResourceId& id, Json body) {
  for (const char* pointer : {"/id", "/name", "/type", "/etag", "/eTag", "/systemData", "/properties/eTag",
                              "/properties/provisioningState"}) {
    core::erase(body, pointer);
  }
  body.erase(engine::recovered_key);
  // To send back the version of a pool's image is to ask for a rollback, if AKS has upgraded that meanwhile.
  if (id.is_a(types::managed_cluster)) {
    raise_to_running_version(body, "/properties/kubernetesVersion", "/properties/currentKubernetesVersion");
    core::erase(body, "/properties/httpProxyConfig/effectiveNoProxy");
    for (std::size_t i = 0; i < core::list_at(body, "/properties/agentPoolProfiles").size(); ++i)
      core::erase(body, fmt::format("/properties/agentPoolProfiles/{}/nodeImageVersion", i));
  }
  if (id.is_a(types::agent_pool)) {
    raise_to_running_version(body, "/properties/orchestratorVersion", "/properties/currentOrchestratorVersion");
    core::erase(body, "/properties/nodeImageVersion");
  }
  if (id.is_a(types::vm)) core::erase(body, "/resources");  // Its extensions.
  // NAT gateways and NICs come back with fields that their specification does not have.
  if (id.is_a(types::nic)) {
    for (const char* pointer :
         {"/kind", "/properties/allowPort25Out", "/properties/defaultOutboundConnectivityEnabled"})
      core::erase(body, pointer);
  }
  if (id.is_a(types::nat_gateway)) {
    core::erase(body, "/sku/tier");
    core::erase(body, "/properties/type");
  }
  return body;
}

core::Duration usual_duration(const ResourceId& id, engine::Action action) {
  const Api api = api_of(id.type());
  using enum engine::Action;
  return std::chrono::seconds(action == Create   ? api.create_seconds
                              : action == Update ? api.update_seconds
                              : action == Delete ? api.delete_seconds
                                                 : 0);
}

}  // namespace azkctl::arm
