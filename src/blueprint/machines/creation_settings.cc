#include "blueprint/machines/creation_settings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/declare.h"
#include "blueprint/machines/tenant.h"
#include "blueprint/temporary_pool.h"
#include "bootstrap/setup.h"
#include "config/codec.h"
#include "config/defaults.h"
#include "engine/ownership.h"

namespace azkctl::blueprint {
namespace {

// A version without a patch was whichever the control plane had, so a patch of it is no downgrade.
engine::Verdict same_release(const Json& wanted, const Json& live) {
  const Result<core::Version> next = core::parse_version(core::text_at(wanted, ""));
  const Result<core::Version> present = core::parse_version(core::text_at(live, ""));
  if (!next || !present || next->covers(*present)) return {next && present};
  return {false, *next < *present ? downgrade_refusal : ""};
}

// A machine gets these settings only when it is made, so a change needs new machines. One hash covers them all, and the
// plan shows it under a key that the group has.
engine::Field pool_settings(const MachineGroup& group) {
  const config::NodePool& pool = group.pool;
  const bootstrap::Files files = bootstrap::pool_files(pool);
  const char* key = !pool.before_join.empty() || group.duty == MachineRole::ControlPlane ? "beforeJoin"
                    : pool.linux_settings.sysctls.empty()                                ? "kubelet"
                                                                                         : "sysctls";
  return fixed_field(marks::pool_settings_tag,
                     files.empty() ? Json() : Json(pki::short_hash(bootstrap::packed(files).reveal(), 4)), true,
                     group.at(key));
}

template <typename Value>
void keep(std::optional<Value>& field, const auto& live) {
  if (!field && live) field = *live;
}

}  // namespace

std::vector<engine::Field> network_tags(const config::Cluster& cluster) {
  const config::Network& network = cluster.network;
  const auto fixed_tag = [](const char* tag, const auto& value, const char* origin) {
    return fixed_field(tag, fmt::to_string(value), true, origin);
  };
  return {fixed_tag(marks::pod_range_tag, *config::pod_cidr(cluster), "spec.network.podCidr"),
          fixed_tag(marks::service_range_tag, config::service_cidr(cluster), "spec.network.serviceCidr"),
          fixed_field(marks::dns_tag, network.dns_service_ip ? Json(fmt::to_string(*network.dns_service_ip)) : Json(),
                      network.dns_service_ip.has_value(), "spec.network.dnsServiceIP"),
          fixed_tag(marks::plugin_tag, config::plugin(cluster), "spec.network.plugin"),
          fixed_tag(marks::outbound_tag, config::outbound_type(cluster), "spec.network.outbound.type"),
          fixed_tag(marks::private_tag, config::is_private(cluster), "spec.controlPlane.private")};
}

void keep_cluster_settings(config::Cluster& cluster, const Json& set) {
  config::Network& network = cluster.network;
  keep(cluster.kubernetes_version, core::parse_version(core::text_at(set, marks::upgrading_tag)));
  keep(cluster.kubernetes_version, core::parse_version(core::text_at(set, marks::version_tag)));
  keep(network.pod_cidr, core::parse_cidr(core::text_at(set, marks::pod_range_tag)));
  keep(network.service_cidr, core::parse_cidr(core::text_at(set, marks::service_range_tag)));
  keep(network.dns_service_ip, core::parse_ipv4(core::text_at(set, marks::dns_tag)));
  keep(network.plugin, config::parse_choice<config::Plugin>(core::text_at(set, marks::plugin_tag)));
  keep(network.outbound.type, config::parse_choice<config::OutboundType>(core::text_at(set, marks::outbound_tag)));
  if (!cluster.control_plane.is_private)
    cluster.control_plane.is_private = core::text_at(set, marks::private_tag) == "true";
}

std::vector<engine::Field> creation_settings(const Site& site, const MachineGroup& group) {
  const bool is_pool = group.duty == MachineRole::Worker;
  std::vector<engine::Field> tags = is_pool ? std::vector<engine::Field>() : network_tags(site.cluster);
  // The control plane's is written by `kubeadm init` and by each upgrade.
  tags.push_back(compared(fixed_field(marks::version_tag, fmt::to_string(installation(site, group).kubernetes), is_pool,
                                      is_pool ? group.at("kubernetesVersion") : "spec.kubernetesVersion"),
                          same_release));
  if (const std::optional<int> pods = group.pool.max_pods)
    tags.push_back(
        absent_as(fixed_field(marks::max_pods_tag, std::to_string(*pods), true, group.at("maxPods")), "110"));
  tags.push_back(pool_settings(group));
  tags.push_back(creation_field(marks::subnet_tag, group.subnet.name()));
  return tags;
}

config::Cluster with_creation_settings(const Site& site, const engine::State& state) {
  config::Cluster cluster = site.cluster;
  if (cluster.plane == config::Plane::Hosted) keep_tenant_settings(cluster, site, state);
  for (const MachineGroup& group : machine_groups(site)) {
    const Json& set = live_set(site, group.pool.name, state);
    if (group.duty == MachineRole::ControlPlane && !set.is_null()) keep_cluster_settings(cluster, set);
    inherit_from_machines(cluster, site, group, state);
  }
  return cluster;
}

const Json& creation_record(const Site& site, const engine::State& state) {
  if (site.cluster.plane != config::Plane::Hosted) return live_set(site, config::control_plane_pool, state);
  const Json& identity = engine::body_in(state, site.identity);
  const bool is_ours = engine::owner_of(identity, engine::Mark::TopTags, site.identity).identity == site.owner;
  return is_ours ? identity : *core::Document();
}

const Json& live_set(const Site& site, std::string_view pool, const engine::State& state) {
  for (const std::string_view type : {types::scale_set, types::availability_set}) {
    const ResourceId id = site.named(type, core::lower(pool));
    const Json& body = engine::body_in(state, id);
    if (engine::owner_of(body, engine::Mark::TopTags, id).identity == site.owner) return body;
  }
  return *core::Document();
}

const Json& live_temporary_pool_set(const Site& site, std::string_view pool, const engine::State& state) {
  const Json& set = live_set(site, temporary_pool_name(pool), state);
  return core::text_at(set, core::child_pointer("/tags", marks::replaces_tag)) == pool ? set : *core::Document();
}

}  // namespace azkctl::blueprint
