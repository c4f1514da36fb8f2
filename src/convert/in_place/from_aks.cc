// Live AKS clusters, checked with no file.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "convert/import/import.h"
#include "convert/in_place/assembly.h"

namespace azkctl::convert {
namespace {

Instance instance_of(const ResourceId& cluster, const std::string& address, const Json& body) {
  return {
      .address = address, .place = {cluster.group().name() + "/" + cluster.name()}, .written = hcl::from_json(body)};
}

// A stopped cluster or pool shows no nodes, and gets its count back when it is started.
bool is_stopped(const Instance& resource) {
  return resource.written["properties"]["powerState"]["code"].text == "Stopped";
}

std::string address_of_pool(const ResourceId& cluster, std::string_view name) {
  return fmt::format("{}/agentPools/{}", cluster.name(), name);
}

}  // namespace

InPlace aks_in_place(const engine::State& state, bool has_windows, const catalog::Catalog& catalog) {
  InPlace result;
  for (const auto& [id, body] : state) {
    if (!id.is_a(types::managed_cluster)) continue;
    engine::State supported = state;
    const auto configuration = std::make_shared<Configuration>();
    configuration->instances.push_back(instance_of(id, id.name(), *body));
    for (const auto& [pool, pool_body] : state) {
      if (!pool.is_a(types::agent_pool) || pool.parent() != id) continue;
      configuration->instances.push_back(instance_of(id, address_of_pool(id, pool.name()), *pool_body));
      if (core::at(*pool_body, "/properties/type") != "VirtualMachines") continue;
      supported.erase(pool);
      result.unknown.push_back({address_of_pool(id, pool.name()), "a pool of the type VirtualMachines"});
    }

    Imported unused_findings;
    const std::vector<Instance>& instances = configuration->instances;
    DraftedCluster drafted{instances.data(), draft_aks(id, true, supported, catalog, unused_findings)};
    drafted.origins.emplace("", Origin{Setting(instances.front()), true});
    for (std::size_t i = 0; const Json& pool : Json(drafted.draft.at("/nodePools"))) {
      const auto found =
          std::ranges::find(instances, address_of_pool(id, core::text_at(pool, "/name")), &Instance::address);
      const std::string pointer = fmt::format("/nodePools/{}", i++);
      drafted.origins.emplace(pointer, Origin{Setting(*found), true});
      if (!pool.contains("autoscale") && (is_stopped(instances.front()) || is_stopped(*found)))
        drafted.draft.set(pointer + "/count", gap({}, "a cluster or a pool that is stopped"));
    }
    std::vector<std::string> unread;
    if (!has_windows) unread.emplace_back("spec.controlPlane.aks.maintenance");
    // The System pool may be one of the unsupported pools.
    if (supported.size() < state.size()) unread.emplace_back("spec.nodePools[0].mode");
    add_cluster(result, std::make_shared<const TranslationContext>(configuration, Lines(*configuration)), drafted,
                unread);
  }
  return result;
}

}  // namespace azkctl::convert
