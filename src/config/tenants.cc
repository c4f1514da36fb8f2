#include "config/tenants.h"

#include <map>

#include "base/core/text.h"

namespace azkctl::config {
namespace {

Resources or_default_requests(const Resources& written, std::int64_t millicores, std::int64_t mebibytes) {
  if (!written.requests.empty() || !written.limits.empty()) return written;
  return {.requests = {{"cpu", {millicores}}, {"memory", {mebibytes * 1024 * 1024 * 1000}}}};
}

}  // namespace

void link_tenants(std::span<Cluster> clusters) {
  std::map<std::string, Cluster*, core::LessIgnoringCase> by_name;
  for (Cluster& cluster : clusters) by_name.emplace(cluster.name, &cluster);
  for (Cluster& tenant : clusters) {
    auto& hosted = tenant.control_plane.hosted;
    const auto found = hosted ? by_name.find(hosted->management_cluster) : by_name.end();
    if (found == by_name.end()) continue;
    Cluster& management = *found->second;
    if (!hosted->management_resource_group) hosted->management_resource_group = management.resource_group;
    if (!hosts(management, tenant)) continue;
    if (!tenant.subscription) tenant.subscription = management.subscription;
    management.control_plane.aks.runs_backups |= tenant.backup.enabled;
  }
}

bool hosts(const Cluster& management, const Cluster& tenant) {
  const auto& hosted = tenant.control_plane.hosted;
  return hosted && core::equals_ignoring_case(hosted->management_cluster, management.name) &&
         core::equals_ignoring_case(hosted->management_resource_group.value_or(hosted->management_cluster),
                                    management.resource_group);
}

Vnet hosting_vnet(const Cluster& management) { return {.name = management.name.substr(0, 50) + "-hosting-vnet"}; }

Cluster management_of(const Cluster& tenant) {
  const Hosted& hosted = *tenant.control_plane.hosted;
  return {.name = hosted.management_cluster,
          .resource_group = hosted.management_resource_group.value_or(hosted.management_cluster)};
}

std::string tenant_namespace(const Cluster& tenant) {
  return tenant.control_plane.hosted->namespace_name.value_or(tenant.name);
}

PlaneResources plane_resources(const Cluster& tenant) {
  const PlaneResources& written = tenant.control_plane.hosted->resources;
  return {or_default_requests(written.api_server, 250, 512), or_default_requests(written.controller_manager, 125, 256),
          or_default_requests(written.scheduler, 125, 256), written.konnectivity};
}

}  // namespace azkctl::config
