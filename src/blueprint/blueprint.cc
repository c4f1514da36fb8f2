#include "blueprint/blueprint.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/agent_pool.h"
#include "blueprint/declare.h"
#include "blueprint/managed_cluster.h"
#include "blueprint/network.h"
#include "blueprint/roles.h"
#include "blueprint/self_managed.h"

namespace azkctl::blueprint {
namespace {

engine::Resource resource_group(const Site& site) {
  engine::Resource group = located(site, site.group, "group");
  group.tenure = engine::Tenure::OwnedIfAbsent;
  group.fields[0].upkeep = engine::Upkeep::AtCreation;  // Its location is only where Azure keeps its records.
  return group;
}

}  // namespace

Result<> check_supported(const config::Cluster& cluster) {
  if (cluster.plane != config::Plane::Hosted) return {};
  const core::Diagnostic place = cluster.source.diagnose({}, fmt::format("spec.controlPlane.{}", cluster.plane), {});
  return fail(fmt::format("{}:{}:{}: the {} control plane is not built yet", place.file, place.position.line,
                          place.position.column, cluster.plane),
              "this release can check such a file, but builds only AKS and kubeadm clusters");
}

Result<engine::Graph> build(const config::Cluster& cluster, const Inputs& inputs) {
  TRY(check_supported(cluster));
  const Site site(cluster, inputs.subscription);
  engine::Graph graph{resource_group(site)};
  graph.append_range(network(site));
  if (cluster.plane == config::Plane::Kubeadm) {
    graph.append_range(TRY(self_managed(site, inputs)));
    return graph;
  }

  const Grants grants = TRY(role_assignments(site, inputs));
  const engine::Graph pools = TRY(agent_pools(site, inputs));
  graph.append_range(grants.before_cluster);
  engine::Resource managed = TRY(managed_cluster(site, inputs, pools));
  for (const engine::Resource& earlier : graph) managed.after.push_back(earlier.id);
  graph.push_back(std::move(managed));
  graph.append_range(grants.after_cluster);
  graph.append_range(pools);
  return graph;
}

}  // namespace azkctl::blueprint
