#include "config/effective.h"

#include "config/defaults.h"
#include "config/keys/format.h"
#include "config/layers.h"
#include "config/tenants.h"

namespace azkctl::config {
namespace {

void fill_in_network(Cluster& cluster) {
  const Cluster written = cluster;
  Network& network = cluster.network;
  network.vnet = vnet(written);
  if (network.vnet && !network.vnet->existing) network.vnet->resource_group.reset();
  if (written.plane != Plane::Hosted) network.subnets = subnets(written);
  network.plugin = plugin(written);
  network.policy = policy(written);
  network.dataplane = dataplane(written);
  network.pod_cidr = pod_cidr(written);
  network.service_cidr = service_cidr(written);
  network.dns_service_ip = dns_service_ip(written);
  network.outbound.type = outbound_type(written);
  if (network.outbound.type != OutboundType::UserDefinedRouting && network.outbound.addresses.empty())
    network.outbound.ips = outbound_ips(written);
}

void fill_in_pools(Cluster& cluster) {
  for (NodePool& pool : cluster.node_pools) {
    if (!pool.autoscale) pool.count = initial_count(pool);
    pool.mode = mode(cluster, pool);
    pool.os = os(pool);
    pool.max_pods = max_pods(cluster, pool);
    pool.max_surge = max_surge(pool);
    if (const auto place = subnet(cluster, pool); place && !cluster.network.subnets.empty()) pool.subnet = place->name;
    if (!pool.zones) pool.zones.emplace();
  }
}

// Those that depend on other keys, and so are not in the field table.
void fill_in_derived(Cluster& cluster) {
  ControlPlane& plane = cluster.control_plane;
  plane.aks.dns_prefix = dns_prefix(cluster);
  plane.aks.node_resource_group = node_resource_group(cluster);
  if (cluster.plane != Plane::Aks) cluster.kubernetes_version = kubeadm_version(cluster);
  if (plane.hosted) {
    plane.hosted->management_resource_group = management_of(cluster).resource_group;
    plane.hosted->namespace_name = tenant_namespace(cluster);
    plane.hosted->resources = plane_resources(cluster);
  }
  fill_in_network(cluster);
  fill_in_pools(cluster);
}

void fill_in_usual(yaml::Node& node, const Shape& shape, Plane plane) {
  for (yaml::Node& item : node.items) {
    if (shape.element) fill_in_usual(item, *shape.element, plane);
  }
  if (shape.kind != Shape::Kind::Object) return;
  std::vector<yaml::Entry> entries;
  for (const Key& key : shape.fields) {
    if (!key.about.planes.has(plane)) continue;
    if (yaml::Node* value = node.find(key.key)) {
      fill_in_usual(*value, *key.shape, plane);
      entries.push_back({.key = key.key, .value = std::move(*value)});
    } else if (!key.about.usual.empty() && key.shape->judge) {
      entries.push_back({.key = key.key, .value = {.kind = yaml::Kind::Scalar, .text = key.about.usual}});
    }
  }
  node.entries = std::move(entries);
}

}  // namespace

yaml::Node effective_document(Cluster cluster) {
  fill_in_derived(cluster);
  yaml::Node document = cluster_codec().write(cluster);
  if (cluster.plane != Plane::Aks)
    std::erase_if(document.find("spec")->find("controlPlane")->entries,
                  [](const yaml::Entry& each) { return each.key == "aks"; });
  fill_in_usual(document, cluster_shape(), cluster.plane);
  type_by_field(document);
  return document;
}

}  // namespace azkctl::config
