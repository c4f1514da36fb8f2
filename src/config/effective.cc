#include "config/effective.h"

#include <ranges>

#include "config/defaults.h"
#include "config/keys/format.h"
#include "config/layers.h"
#include "config/patches.h"
#include "config/tenants.h"
#include "config/variables.h"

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

// The defaults that depend on other keys, and so are not in the field table.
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

// `written` is the same place in the file, or null. Only that has `arm`, `body`, `values` and variables.
void fill_in_usual(yaml::Node& node, const yaml::Node* written, const Shape& shape, Plane plane) {
  if (shape.is_command && written != nullptr) node = *written;
  for (std::size_t i = 0; shape.element && i < node.items.size(); ++i)
    fill_in_usual(node.items[i], written != nullptr && i < written->items.size() ? &written->items[i] : nullptr,
                  *shape.element, plane);
  if (shape.kind != Shape::Kind::Object || node.kind != yaml::Kind::Mapping) return;
  std::vector<yaml::Entry> entries;
  for (const Key& key : shape.fields) {
    if (!key.about.planes.has(plane)) continue;
    const yaml::Node* own = written != nullptr ? written->find(key.key) : nullptr;
    if (key.shape->kind == Shape::Kind::Free) {
      if (own != nullptr) entries.push_back({.key = key.key, .value = *own});
    } else if (yaml::Node* value = node.find(key.key)) {
      fill_in_usual(*value, own, *key.shape, plane);
      entries.push_back({.key = key.key, .value = std::move(*value)});
    } else if (!key.about.usual.empty() && key.shape->judge) {
      entries.push_back({.key = key.key, .value = {.kind = yaml::Kind::Scalar, .text = key.about.usual}});
    }
  }
  node.entries = std::move(entries);
}

// The defaults of keys that such a cluster or pool cannot have.
void erase_impossible_defaults(yaml::Node& spec, const Cluster& cluster) {
  if (cluster.plane != Plane::Aks) return;
  const auto erase = [&](yaml::Node& within, const std::string& path, std::string_view key) {
    if (!cluster.source.is_written(key_path(path, key))) within.erase(key);
  };
  if (spec.find("controlPlane")->text_of("private") == "false")
    erase(*spec.find("network"), "spec.network", "privateDnsZone");
  for (const auto& [i, pool] : std::views::enumerate(cluster.node_pools)) {
    yaml::Node& keys = spec.find("nodePools")->items.at(i);
    const std::string path = item_path("spec.nodePools", i);
    if (pool.spot) erase(keys, path, "maxUnavailable");
    if (pool.os == Os::Windows) erase(keys, path, "kubelet");
  }
}

// Decoding has turned each `$${NAME}` into the text that it stands for.
void escape_texts(yaml::Node& node) {
  node.text = escape_placeholders(node.text);
  for (yaml::Node& item : node.items) escape_texts(item);
  for (yaml::Entry& entry : node.entries) {
    entry.key = escape_placeholders(entry.key);
    escape_texts(entry.value);
  }
}

}  // namespace

yaml::Node effective_document(Cluster cluster, const yaml::Node& written) {
  fill_in_derived(cluster);
  yaml::Node document = cluster_codec().write(cluster);
  escape_texts(document);
  yaml::Node& spec = *document.find("spec");
  if (cluster.plane == Plane::Aks) {
    apply_remaining_patches(spec, *written.find("spec"));
  } else {
    spec.find("controlPlane")->erase("aks");
  }
  fill_in_usual(document, &written, cluster_shape(), cluster.plane);
  erase_impossible_defaults(*document.find("spec"), cluster);
  type_by_field(document);
  return document;
}

}  // namespace azkctl::config
