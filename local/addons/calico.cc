#include "local/addons/calico.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/objects.h"

namespace azkctl::local::addons {
namespace {

constexpr std::string_view calico_system =
#include "local/addons/calico_system.json.inc"
    ;
constexpr std::string_view calico_node_script =
#include "local/addons/calico_node.sh.inc"
    ;

// The first address of the node's block.
constexpr auto tunnel_pointer = "/metadata/annotations/projectcalico.org~1IPv4VXLANTunnelAddr";

// Calico hands a node further blocks as it fills. Here it has one, so that is larger where the pool allows.
int block_prefix(core::Cidr pool) { return pool.prefix <= 18 ? 24 : 26; }

Result<PodNetwork> installed_network(const Cluster& cluster, const Json& installation) {
  const Json kubeadm = TRY(cluster.api.get("/api/v1/namespaces/kube-system/configmaps/kubeadm-config"));
  const Json configuration = first_document(core::text_at(kubeadm, "/data/ClusterConfiguration"), "kubeadm-config");
  return pod_network_of(core::at(installation, "/spec"), core::text_at(configuration, "/networking/podSubnet"));
}

Result<> deploy_calico(const Cluster& cluster, const Json& installation) {
  const Json owner = {{"apiVersion", "operator.tigera.io/v1"},
                      {"kind", "Installation"},
                      {"name", "default"},
                      {"uid", core::at(installation, "/metadata/uid")}};
  Json objects = Json::parse(calico_system);
  for (const auto& [path, object] : objects.items()) {
    object["metadata"] = {{"name", path.substr(path.rfind('/') + 1)}, {"ownerReferences", Json::array({owner})}};
    TRY(cluster.api.apply(path, object, "operator"));
  }
  return {};
}

}  // namespace

bool PodNetwork::connects(const azure::Machine& from, const azure::Machine& to) const {
  return encapsulation == "VXLAN" || (encapsulation == "VXLANCrossSubnet" && from.subnet != to.subnet);
}

Result<PodNetwork> pod_network_of(const Json& spec, const std::string& pod_subnet) {
  const auto setting = [&](const std::string& key, const std::string& fallback) {
    const std::string written = core::text_at(spec, "/calicoNetwork/" + key);
    return written.empty() ? fallback : written;
  };
  PodNetwork network{.encapsulation = setting("ipPools/0/encapsulation", "IPIP"),
                     .nat_outgoing = setting("ipPools/0/natOutgoing", "Enabled") == "Enabled",
                     .mtu = core::integer_at(spec, "/calicoNetwork/mtu", 1450)};
  network.pool = TRY(core::parse_cidr(setting("ipPools/0/cidr", pod_subnet.empty() ? "192.168.0.0/16" : pod_subnet)));
  if (!pod_subnet.empty() && !TRY(core::parse_cidr(pod_subnet)).contains(network.pool))
    return fail(fmt::format("the IP pool {} is not within kubeadm's podSubnet {}", network.pool, pod_subnet));

  constexpr std::array<std::string_view, 5> known{"VXLAN", "VXLANCrossSubnet", "IPIP", "IPIPCrossSubnet", "None"};
  if (!std::ranges::contains(known, network.encapsulation))
    return fail("there is no encapsulation " + network.encapsulation);
  if (!network.encapsulation.starts_with("VXLAN") && setting("bgp", "Enabled") != "Enabled")
    return fail(fmt::format("the encapsulation {} needs BGP", network.encapsulation));
  return network;
}

Result<core::Cidr> Calico::block_of(const Cluster& cluster, const Json& node, core::Cidr pool) {
  const std::string name = core::text_at(node, "/metadata/name");
  if (blocks_.contains(name)) return blocks_[name];
  core::Cidr block{.address = pool.address, .prefix = block_prefix(pool)};
  while (std::ranges::any_of(blocks_, [&](const auto& taken) { return taken.second == block; }))
    block.address = block.at(static_cast<std::uint32_t>(block.size()));
  if (!pool.contains(block)) return fail(fmt::format("the IP pool {} has no block left", pool));
  Json patch;
  core::put(patch, tunnel_pointer, fmt::to_string(block.address));
  TRY(cluster.api.merge_patch(kubernetes::path_of("nodes", node), patch));
  return blocks_[name] = block;
}

Result<> Calico::configure(const Cluster& cluster, const Worker& worker, const PodNetwork& network,
                           const std::string& peers) {
  const core::Cidr block = TRY(block_of(cluster, *cluster.nodes.at(worker.node), network.pool));
  return cluster.run_script(worker, calico_node_script,
                            {worker.host.address, fmt::to_string(network.pool), fmt::to_string(block),
                             std::to_string(network.mtu), fmt::to_string(network.nat_outgoing)},
                            peers);
}

void Calico::run_nodes(Cluster& cluster, const PodNetwork& network) {
  for (const auto& [name, node] : cluster.nodes) {
    if (const auto tunnel = core::parse_ipv4(core::text_at(*node, tunnel_pointer)))
      blocks_.try_emplace(name, core::enclosing(*tunnel, block_prefix(network.pool)));
  }
  std::erase_if(blocks_, [&](const auto& block) {
    return !cluster.nodes.contains(block.first) || !network.pool.contains(block.second);
  });

  for (const Worker& worker : cluster.workers("calico-node")) {
    if (!cluster.nodes.contains(worker.node)) continue;
    std::string peers;
    for (const auto& [name, machine] : cluster.machines) {
      if (name != worker.node && blocks_.contains(name) && network.connects(worker.host, machine))
        peers += fmt::format("{} {}\n", blocks_[name], machine.address);
    }
    const std::string state =
        fmt::format("{} {} {} {} {}", worker.container_id(), network.pool, network.mtu, network.nat_outgoing, peers);
    cluster.reconcile(*worker.pod, "FailedToConfigure", state,
                      [&] { return configure(cluster, worker, network, peers); });
  }
}

void Calico::run(Cluster& cluster) {
  const bool has_operator = !cluster.workers("operator").empty();
  if (!has_operator && cluster.workers("calico-node").empty()) return;
  const Result<Json> installation = cluster.api.get("/apis/operator.tigera.io/v1/installations/default");
  if (!installation) return;
  const Result<PodNetwork> network = installed_network(cluster, *installation);
  const std::string spec = core::dump(core::at(*installation, "/spec"));
  if (has_operator) {
    cluster.reconcile(*installation, "Degraded", spec, [&] {
      return network.and_then([&](const PodNetwork&) { return deploy_calico(cluster, *installation); });
    });
  }
  if (!network) return;
  // The real Calico says nothing, which makes this fault hard to find.
  cluster.reconcile(*installation, "TrafficDropped", spec, [&]() -> Result<> {
    if (network->encapsulation == "VXLAN") return {};
    return fail(fmt::format("with the encapsulation {}, Azure drops pods' traffic between nodes: use VXLAN",
                            network->encapsulation));
  });
  run_nodes(cluster, *network);
}

}  // namespace azkctl::local::addons
