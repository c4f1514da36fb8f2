// AKS node pools.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/key_fields.h"
#include "blueprint/aks/managed_cluster.h"
#include "blueprint/declare.h"
#include "config/defaults.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

using Fields = std::vector<engine::Field>;

// A pool, and its path in the file.
struct Pool {
  const config::NodePool& spec;
  std::string path;

  std::string origin(std::string_view key) const { return fmt::format("{}.{}", path, key); }
};

// In Azure's own letter case where we know it. A newer name passes as written.
void respell_os_sku(engine::Field& field) {
  for (const char* known : {"Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "AzureContainerLinux",
                            "Windows2019", "Windows2022", "Windows2025"}) {
    if (core::equals_ignoring_case(core::text_at(*field.value, ""), known)) field.value = Json(known);
  }
}

engine::Field pod_subnet_field(const Site& site, const Pool& pool) {
  const std::optional<std::string>& name = pool.spec.pod_subnet;
  return compared(
      fixed_field("/properties/podSubnetID", name ? Json(site.subnet(*name).text()) : Json(), name.has_value(),
                  pool.origin("podSubnet")),
      [](const Json& wanted, const Json& live) -> engine::Verdict {
        if (!engine::is_blank(live)) return engine::ignoring_case(wanted, live);
        return {false,
                "pod subnets cannot be added to an existing cluster; build a second cluster and move the workloads"};
      });
}

Fields placement_fields(const Site& site, const Pool& pool) {
  const auto subnet = config::subnet(site.cluster, pool.spec);
  return {
      creation_field("/properties/type", "VirtualMachineScaleSets"),
      // Compared even if omitted: `with_live_values` has filled it in, unless the file no longer lists the subnet.
      fixed_field("/properties/vnetSubnetID", subnet ? Json(site.subnet(subnet->name).text()) : Json(), true,
                  pool.origin("subnet")),
      pod_subnet_field(site, pool),
  };
}

// From 1.36 or 1.37 on, AKS's choice is Windows2025, which it makes only with FIPS. Its earlier choice has FIPS anyway:
// learn.microsoft.com/azure/aks/enable-fips-nodes.
Fields fips_fields(const Site& site, const Inputs& inputs, const Pool& pool) {
  const config::NodePool& spec = pool.spec;
  if (config::os(spec) != config::Os::Windows || spec.os_sku || spec.fips) return {};
  const auto running = core::parse_version(core::text_at(*inputs.live_cluster, "/properties/currentKubernetesVersion"));
  const std::optional<core::Version> version =
      spec.kubernetes_version ? spec.kubernetes_version
      : running               ? std::max(*running, site.cluster.kubernetes_version.value_or(*running))
                              : site.cluster.kubernetes_version;
  if (version && *version < core::Version{1, 36}) return {};
  return {creation_field("/properties/enableFIPS", true)};
}

Fields size_fields(const Pool& pool) {
  const config::NodePool& spec = pool.spec;
  const int count = config::initial_count(spec);
  if (!spec.autoscale) {
    return {absent_as(undoable_field("/properties/count", count, spec.count.has_value(), pool.origin("count")), 0),
            mutable_field("/properties/enableAutoScaling", false), mutable_field("/properties/minCount", nullptr),
            mutable_field("/properties/maxCount", nullptr)};
  }
  // The autoscaler owns the count, and an update sends the live one back.
  return {creation_field("/properties/count", count), mutable_field("/properties/enableAutoScaling", true),
          mutable_field("/properties/minCount", spec.autoscale->min),
          mutable_field("/properties/maxCount", spec.autoscale->max)};
}

engine::Field mode_field(const Site& site, const Inputs& inputs, const Pool& pool) {
  const config::Mode mode = config::mode(site.cluster, pool.spec);
  engine::Field field =
      undoable_field("/properties/mode", format_as(mode), pool.spec.mode.has_value(), pool.origin("mode"));
  // AKS must have a System pool at every moment. So for once a default moves a live pool: when the last one is dropped.
  if (mode == config::Mode::System && !pool.spec.mode && !inputs.keeps_a_system_pool)
    field.update_policy = engine::UpdatePolicy::Always;
  for (const config::NodePool& other : site.cluster.node_pools) {
    if (mode == config::Mode::User && config::mode(site.cluster, other) == config::Mode::System)
      field.needs.push_back(site.pool(other.name));
  }
  return field;
}

// In one recording, Azure returns [""] for a pool without taints.
engine::Verdict same_taints(const Json& wanted, const Json& live) {
  return engine::as_set(wanted, live == Json::array({""}) ? Json() : live);
}

Fields declared_fields(const Site& site, const Inputs& inputs, const Pool& pool) {
  Fields fields = key_fields(site, *inputs.live_cluster, pool.spec, pool.path);
  if (engine::Field* sku = field_from(fields, pool.origin("osSku"))) respell_os_sku(*sku);
  field_from(fields, pool.origin("taints"))->compare = same_taints;
  // AKS adds a label and a taint of its own to a Spot pool.
  for (const char* key : {"labels", "taints"})
    field_from(fields, pool.origin(key))->foreign_prefix = "kubernetes.azure.com/";
  // AKS takes only one of the two, so the surge must go from a live pool too.
  engine::Field* surge = field_from(fields, pool.origin("maxSurge"));
  if (surge != nullptr && *surge->value == "0" && site.cluster.source.is_written(pool.origin("maxUnavailable")))
    surge->update_policy = engine::UpdatePolicy::Undoable;
  return fields;
}

Fields version_fields(const Site& site, const Pool& pool) {
  const config::NodePool& spec = pool.spec;
  Fields fields;
  if (const auto version = spec.kubernetes_version ? spec.kubernetes_version : site.cluster.kubernetes_version) {
    fields.push_back(version_field(
        site.cluster, *version, "/properties/orchestratorVersion", "/properties/currentOrchestratorVersion",
        spec.kubernetes_version ? pool.origin("kubernetesVersion") : "spec.kubernetesVersion"));
    // A new pool gets the very patch that the control plane runs, which may be above the file's.
    if (!spec.kubernetes_version) fields.back().update_policy = engine::UpdatePolicy::AfterCreation;
  }
  return fields;
}

}  // namespace

Result<engine::Graph> agent_pools(const Site& site, const Inputs& inputs) {
  engine::Graph graph;
  for (const config::NodePool& spec : site.cluster.node_pools) {
    const Pool pool{spec, config::item_path("spec.nodePools", graph.size())};
    // Only a pool's own tags reach its machines: learn.microsoft.com/azure/aks/use-tags.
    engine::Resource resource{.id = site.pool(spec.name),
                              .label = "pool " + spec.name,
                              .owner = site.owner,
                              .origin = pool.path,
                              .mark = engine::Mark::PropertyTags,
                              .fields = {mode_field(site, inputs, pool)},
                              .tags = {site.cluster.tags.begin(), site.cluster.tags.end()},
                              .needs = {site.managed_cluster}};
    for (const Fields& fields : {size_fields(pool), declared_fields(site, inputs, pool), placement_fields(site, pool),
                                 fips_fields(site, inputs, pool), version_fields(site, pool)}) {
      resource.fields.append_range(fields);
    }
    for (const auto& [key, value] : spec.tags) resource.tags[key] = value;
    TRY(apply_patch(resource, *spec.arm, site, pool.origin("arm")));
    graph.push_back(std::move(resource));
  }
  return graph;
}

}  // namespace azkctl::blueprint
