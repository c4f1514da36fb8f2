#include "blueprint/blueprint.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/features.h"
#include "blueprint/aks/identities.h"
#include "blueprint/aks/managed_cluster.h"
#include "blueprint/changes.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "blueprint/guards.h"
#include "blueprint/machines/machines.h"
#include "blueprint/network.h"
#include "blueprint/roles.h"
#include "blueprint/spoke.h"

namespace azkctl::blueprint {
namespace {

engine::Resource resource_group(const Site& site) {
  engine::Resource group = located(site, site.group, "group");
  group.ownership = engine::Ownership::OwnedIfAbsent;
  // A group's location is only where Azure keeps its records.
  group.fields[0].update_policy = engine::UpdatePolicy::AtCreation;
  return group;
}

// What must exist before the cluster: its group, its network and the early entries of `resources`.
engine::Graph surroundings(const Site& site, const Entries& entries) {
  engine::Graph graph{resource_group(site)};
  for (const engine::Graph& part : {entries.of(Stage::BeforeNetwork), borrowed_network(site), network(site),
                                    peerings(site), entries.of(Stage::BeforeCluster)})
    graph.append_range(part);
  return graph;
}

// What every graph ends with.
Result<> finish_graph(engine::Graph& graph, const Site& site, const Entries& entries) {
  graph.append_range(entries.of(Stage::AfterCluster));
  for (const engine::Resource& entry : entries.graph) {
    const auto makes_it = [&](const engine::Resource& each) {
      return each.id == entry.id && each.ownership != engine::Ownership::Borrowed;
    };
    if (std::ranges::count_if(graph, makes_it) > 1)
      return fail(fmt::format("spec.resources: azkctl already creates {} for the cluster", entry.id),
                  "remove the entry, or give it another name");
    std::erase_if(graph, [&](const engine::Resource& each) { return each.id == entry.id && !makes_it(each); });
  }
  add_protection(graph, site);
  TRY(add_claim_holder(graph, site));
  apply_change_table(graph, site.cluster.plane);
  return {};
}

}  // namespace

Result<engine::Graph> build(const config::Cluster& cluster, const Inputs& inputs) {
  const Site site(cluster, inputs.subscription);
  if (cluster.plane == config::Plane::Hosted && site.vnet.empty())
    return fail(fmt::format("the VNet of the tenant {} is not known", cluster.name),
                "name the management cluster's VNet as network.vnet, with existing: true");
  const Entries entries = entries_of(site);
  if (!entries.flaws.empty())
    return fail(fmt::format("{}: {}", entries.flaws[0].path, entries.flaws[0].message), entries.flaws[0].help);
  engine::Graph graph = surroundings(site, entries);
  if (cluster.plane != config::Plane::Aks) {
    std::vector<ResourceId> first;
    for (const engine::Resource& earlier : graph) {
      if (earlier.rank != 0) first.push_back(earlier.id);
    }
    engine::Graph own = TRY(self_managed(site, inputs));
    for (engine::Resource& resource : own) resource.needs.append_range(first);
    graph.append_range(own);
    TRY(finish_graph(graph, site, entries));
    return graph;
  }

  const Grants grants = TRY(role_assignments(site, inputs));
  const engine::Graph pools = TRY(agent_pools(site, inputs));
  graph.append_range(grants.before_cluster);
  engine::Resource managed = TRY(managed_cluster(site, inputs, pools));
  for (const engine::Resource& earlier : graph) managed.needs.push_back(earlier.id);
  graph.push_back(std::move(managed));
  graph.append_range(workload_identities(site));
  graph.append_range(grants.after_cluster);
  graph.append_range(pools);
  add_feature_resources(graph, site, inputs);
  TRY(finish_graph(graph, site, entries));
  return graph;
}

}  // namespace azkctl::blueprint
