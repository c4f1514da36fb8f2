#include "blueprint/founding.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/declare.h"
#include "blueprint/tenant.h"
#include "config/codec.h"
#include "config/defaults.h"
#include "core/azure_types.h"
#include "engine/ownership.h"
#include "pki/digest.h"

namespace azkctl::blueprint {
namespace {

constexpr auto pod_range_tag = "/tags/azkctl-pod-range";
constexpr auto service_range_tag = "/tags/azkctl-service-range";
constexpr auto dns_tag = "/tags/azkctl-dns-address";
constexpr auto plugin_tag = "/tags/azkctl-plugin";
constexpr auto outbound_tag = "/tags/azkctl-outbound";
constexpr auto private_tag = "/tags/azkctl-private";
constexpr auto api_server_tag = "/tags/azkctl-api-server";
constexpr auto subnet_tag = "/tags/azkctl-subnet";

// A version without a patch was whichever the repository had, so it agrees with any.
engine::Verdict same_release(const Json& wanted, const Json& live) {
  const Result<core::Version> one = core::parse_version(core::text_at(wanted, ""));
  const Result<core::Version> other = core::parse_version(core::text_at(live, ""));
  if (one && other && (one->covers(*other) || other->covers(*one))) return {true};
  return {false, "this release does not upgrade self-managed machines"};
}

std::vector<engine::Field> cluster_facts(const config::Cluster& cluster) {
  const config::Kubeadm& kubeadm = *cluster.control_plane.kubeadm;
  const auto as_set = [](const std::vector<std::string>& items) { return std::set(items.begin(), items.end()); };
  const Json api_server{as_set(kubeadm.cert_sans), as_set(kubeadm.admission_plugins)};
  std::vector<engine::Field> facts = network_facts(cluster);
  facts.push_back(fixed_field(api_server_tag, pki::hex(pki::sha256(core::dump(api_server)).substr(0, 4)),
                              !kubeadm.cert_sans.empty() || !kubeadm.admission_plugins.empty(),
                              "the hash of spec.controlPlane.kubeadm.certSANs and admissionPlugins"));
  return facts;
}

template <typename Value>
void keep(std::optional<Value>& field, const auto& live) {
  if (!field && live) field = *live;
}

// For a pool or the control plane. Its image disk stays, since each later machine has one too and must mount it.
void keep_group_facts(const config::Cluster& cluster, auto& machines, const MachineGroup& group, const Json& set) {
  if (!cluster.source.is_written(group.at("compute"))) {
    const std::string mode = core::text_at(set, "/properties/orchestrationMode");
    machines.compute = mode.empty()        ? config::Compute::AvailabilitySet
                       : mode == "Uniform" ? config::Compute::Uniform
                                           : config::Compute::Flex;
  }
  for (const config::Subnet& subnet : config::subnets(cluster)) {
    if (!machines.subnet && subnet.name == core::text_at(set, subnet_tag)) machines.subnet = subnet.name;
  }
  if (!machines.image_disk && !core::list_at(set, "/properties/virtualMachineProfile/storageProfile/dataDisks").empty())
    machines.image_disk.emplace();
}

}  // namespace

std::vector<engine::Field> network_facts(const config::Cluster& cluster) {
  const config::Network& network = cluster.network;
  const auto fact = [](const char* tag, const auto& value, const char* origin) {
    return fixed_field(tag, fmt::to_string(value), true, origin);
  };
  return {fact(pod_range_tag, *config::pod_cidr(cluster), "spec.network.podCidr"),
          fact(service_range_tag, config::service_cidr(cluster), "spec.network.serviceCidr"),
          fixed_field(dns_tag, network.dns_service_ip ? Json(fmt::to_string(*network.dns_service_ip)) : Json(),
                      network.dns_service_ip.has_value(), "spec.network.dnsServiceIP"),
          fact(plugin_tag, config::plugin(cluster), "spec.network.plugin"),
          fact(outbound_tag, config::outbound_type(cluster), "spec.network.outbound.type"),
          fact(private_tag, config::is_private(cluster), "spec.controlPlane.private")};
}

void keep_cluster_facts(config::Cluster& cluster, const Json& set) {
  config::Network& network = cluster.network;
  keep(cluster.kubernetes_version, core::parse_version(core::text_at(set, version_tag)));
  keep(network.pod_cidr, core::parse_cidr(core::text_at(set, pod_range_tag)));
  keep(network.service_cidr, core::parse_cidr(core::text_at(set, service_range_tag)));
  keep(network.dns_service_ip, core::parse_ipv4(core::text_at(set, dns_tag)));
  keep(network.plugin, config::parse_choice<config::Plugin>(core::text_at(set, plugin_tag)));
  keep(network.outbound.type, config::parse_choice<config::OutboundType>(core::text_at(set, outbound_tag)));
  keep(cluster.control_plane.is_private, std::optional(core::text_at(set, private_tag) == "true"));
}

std::vector<engine::Field> founding_facts(const Site& site, const MachineGroup& group) {
  const bool is_pool = group.duty == Duty::Worker;
  std::vector<engine::Field> facts = is_pool ? std::vector<engine::Field>() : cluster_facts(site.cluster);
  facts.push_back(compared(fixed_field(version_tag, fmt::to_string(installation(site, group).kubernetes), true,
                                       is_pool ? group.at("kubernetesVersion") : "spec.kubernetesVersion"),
                           same_release));
  facts.push_back(creation_field(subnet_tag, group.subnet.name()));
  return facts;
}

config::Cluster with_founding_facts(const Site& site, const engine::State& state) {
  config::Cluster cluster = site.cluster;
  if (cluster.plane == config::Plane::Hosted) keep_tenant_facts(cluster, site, state);
  for (const MachineGroup& group : machine_groups(site)) {
    const Json& set = live_set(site, group.pool.name, state);
    if (set.is_null()) continue;
    if (group.duty == Duty::ControlPlane) {
      keep_cluster_facts(cluster, set);
      keep_group_facts(cluster, *cluster.control_plane.kubeadm, group, set);
    } else if (group.duty == Duty::Worker) {
      config::NodePool& pool = *std::ranges::find(cluster.node_pools, group.pool.name, &config::NodePool::name);
      keep(pool.kubernetes_version, core::parse_version(core::text_at(set, version_tag)));
      keep_group_facts(cluster, pool, group, set);
      if (!pool.spot && core::text_at(set, "/properties/virtualMachineProfile/priority") == "Spot") pool.spot.emplace();
    }
  }
  return cluster;
}

const Json& founding_record(const Site& site, const engine::State& state) {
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

}  // namespace azkctl::blueprint
