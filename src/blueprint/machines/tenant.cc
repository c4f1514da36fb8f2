#include "blueprint/machines/tenant.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/declare.h"
#include "blueprint/machines/creation_settings.h"
#include "config/codec.h"
#include "config/defaults.h"
#include "config/tenants.h"

namespace azkctl::blueprint {
namespace {

std::string hosted_path(std::string_view key) { return fmt::format("spec.controlPlane.hosted.{}", key); }

// From GROUP/NAME. Both are empty if it is not of that form.
std::pair<std::string, std::string> group_and_name(const Json& identity, const char* tag) {
  const std::string text = core::text_at(identity, tag);
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) return {};
  return {text.substr(0, slash), text.substr(slash + 1)};
}

void keep_hosted_settings(config::Hosted& hosted, const config::Source& source, const Json& identity) {
  const auto [group, name] = group_and_name(identity, marks::management_tag);
  if (!hosted.management_resource_group && core::equals_ignoring_case(name, hosted.management_cluster))
    hosted.management_resource_group = group;
  if (!hosted.namespace_name) hosted.namespace_name = core::text_at(identity, marks::namespace_tag);
  if (!source.is_written(hosted_path("operator")))
    hosted.operator_kind = config::parse_choice<config::Operator>(core::text_at(identity, marks::operator_tag))
                               .value_or(hosted.operator_kind);
  if (!source.is_written(hosted_path("dataStore"))) hosted.data_store = core::text_at(identity, marks::datastore_tag);
  if (!source.is_written(hosted_path("port")))
    hosted.port = static_cast<int>(core::parse_integer(core::text_at(identity, marks::port_tag)).value_or(hosted.port));
}

}  // namespace

ResourceId management_id(const Site& tenant) {
  const config::Cluster management = config::management_of(tenant.cluster);
  return Site(management, tenant.subscription.name()).id;
}

// The kubelets have the port in their kubeconfig, and lose their watches when the data moves to another store.
std::vector<engine::Field> tenant_tags(const Site& site) {
  const config::Hosted& hosted = *site.cluster.control_plane.hosted;
  const auto fixed_tag = [](const char* tag, const std::string& value, std::string_view key) {
    return fixed_field(tag, value, true, hosted_path(key));
  };
  const auto place_of = [](const ResourceId& id) { return fmt::format("{}/{}", id.group().name(), id.name()); };
  std::vector<engine::Field> tags = network_tags(site.cluster);
  // Only a Service makes a tenant public.
  std::ranges::find(tags, "spec.controlPlane.private", &engine::Field::origin)->update_policy =
      engine::UpdatePolicy::Always;
  tags.append_range(
      std::array{fixed_tag(marks::management_tag, core::lower(place_of(management_id(site))), "managementCluster"),
                 fixed_tag(marks::operator_tag, fmt::to_string(hosted.operator_kind), "operator"),
                 fixed_tag(marks::namespace_tag, config::tenant_namespace(site.cluster), "namespace"),
                 fixed_tag(marks::datastore_tag, hosted.data_store, "dataStore"),
                 fixed_tag(marks::port_tag, std::to_string(hosted.port), "port"),
                 fixed_field(marks::vnet_tag, place_of(site.vnet), true, "spec.network.vnet"),
                 mutable_field(marks::version_tag, fmt::to_string(config::kubeadm_version(site.cluster)))});
  return tags;
}

void keep_tenant_settings(config::Cluster& cluster, const Site& site, const engine::State& state) {
  const Json& identity = creation_record(site, state);
  if (!core::text_at(identity, marks::management_tag).empty()) {
    keep_cluster_settings(cluster, identity);
    keep_hosted_settings(*cluster.control_plane.hosted, cluster.source, identity);
  }
  if (cluster.network.vnet) return;
  const auto [group, name] = group_and_name(identity, marks::vnet_tag);
  const ResourceId management = management_id({cluster, site.subscription.name()});
  const ResourceId subnet(
      core::text_at(engine::body_in(state, management), "/properties/agentPoolProfiles/0/vnetSubnetID"));
  if (!name.empty()) {
    use_vnet(cluster, site.subscription.child(types::group, group).provided(types::vnet, name));
  } else if (!subnet.empty()) {
    use_vnet(cluster, subnet.parent());
  }
}

config::Cluster as_recorded(const Site& site, const Json& identity) {
  config::Cluster cluster = site.cluster;
  const std::string management = group_and_name(identity, marks::management_tag).second;
  if (management.empty()) return cluster;
  keep_cluster_settings(cluster, identity);
  keep_hosted_settings(cluster.control_plane.hosted.emplace(config::Hosted{.management_cluster = management}), {},
                       identity);
  return cluster;
}

void close_ranges(config::Cluster& tenant, const std::vector<core::Cidr>& shared, std::vector<core::Cidr> existing) {
  config::Hosted& hosted = *tenant.control_plane.hosted;
  std::vector<core::Cidr> open = std::move(existing);
  open.append_range(hosted.neighbours);
  for (const config::Subnet& subnet : config::subnets(tenant)) {
    if (subnet.cidr) open.push_back(*subnet.cidr);
  }
  hosted.closed_ranges = core::without(shared, open);
}

void use_vnet(config::Cluster& tenant, const ResourceId& vnet) {
  tenant.network.vnet = {.name = vnet.name(), .existing = true, .resource_group = vnet.group().name()};
}

}  // namespace azkctl::blueprint
