// The graph as azurerm's resources: here groups, identities, roles and AKS.
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/roles.h"
#include "convert/draft.h"
#include "convert/export/terraform_writer.h"
#include "convert/terraform_features.h"

namespace azkctl::convert {
namespace {

constexpr auto data_sources = std::to_array<std::pair<std::string_view, std::string_view>>({
    {types::group, "resource_group"},
    {types::vnet, "virtual_network"},
    {types::subnet, "subnet"},
    {types::route_table, "route_table"},
    {types::nat_gateway, "nat_gateway"},
    {types::public_ip, "public_ip"},
    {types::identity, "user_assigned_identity"},
    {types::managed_cluster, "kubernetes_cluster"},
});

// A data source looks only into the provider's subscription, where an outbound address must be in any case.
bool can_be_looked_up(const TerraformWriter& writer, const ResourceId& id) {
  return id.subscription() == writer.site.subscription || id.is_a(types::identity) ||
         (id.is_a(types::public_ip) && writer.site.cluster.plane != config::Plane::Aks);
}

void write_role(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const Json definition = take(body, "/properties/roleDefinitionId");
  const std::string guid = ResourceId(definition.get<std::string>()).name();
  const std::string name =
      writer.subject.role_names.contains(guid) ? writer.subject.role_names.at(guid) : blueprint::role_name(guid);
  // The name is {CLUSTER-PRINCIPAL-GUID} until the principal is known.
  const std::string placeholder = resource.id.name();
  const std::size_t start = writer.subject.cluster.name.size() + 2;
  const std::string principal =
      resource.references.empty() ? "principal" : placeholder.substr(start, placeholder.rfind("-" + guid) - start);
  hcl::Section& block = writer.add("role_assignment", resource.id, fmt::format("{}_{}", principal, name));
  block.set("scope", writer.attribute(resource.id.parent(), "id"));
  block.set(name == guid ? "role_definition_id" : "role_definition_name",
            writer.expression(name == guid ? definition : Json(name)));
  block.set("principal_id", writer.expression(take(body, "/properties/principalId")));
  if (const Json type = take(body, "/properties/principalType"); !type.is_null())
    block.set("principal_type", writer.expression(type));
  // It holds azkctl's mark, and the provider would replace the assignment to be rid of that.
  if (!writer.subject.live.empty()) writer.ignore(block, "description");
}

void write_credential(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& block = writer.add("federated_identity_credential", id, id.name().substr(0, id.name().rfind('-')));
  block.set("user_assigned_identity_id", writer.attribute(id.parent(), "id"));
  for (const auto& [argument, key] : {std::pair{"issuer", "issuer"}, {"subject", "subject"}, {"audience", "audiences"}})
    block.set(argument, writer.expression(take(body, fmt::format("/properties/{}", key))));
}

// `holder` has the lifecycle, and `prefix` leads from there to the pool's block.
void fill_pool(TerraformWriter& writer, hcl::Section& block, hcl::Section& holder, const std::string& prefix,
               Json& body) {
  if (core::text_at(body, "/properties/scaleSetPriority") == "Spot") {
    // AKS adds these two, and Terraform would plan to remove them for ever.
    body["properties"]["nodeLabels"]["kubernetes.azure.com/scalesetpriority"] = "spot";
    Json& taints = body["properties"]["nodeTaints"];
    if (constexpr auto taint = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";
        !std::ranges::contains(taints, Json(taint)))
      taints.push_back(taint);
  }
  // The provider takes one of the two, and sets failSwapOn by itself.
  if (core::at(body, "/properties/upgradeSettings/maxSurge") == "0") take(body, "/properties/upgradeSettings/maxSurge");
  if (!core::at(body, "/properties/linuxOSConfig/swapFileSizeMB").is_null())
    take(body, "/properties/kubeletConfig/failSwapOn");
  const bool scales = core::flag_at(body, "/properties/enableAutoScaling");
  const bool names_disk = !core::at(body, "/properties/osDiskType").is_null();
  writer.fill(block, "pool", body);
  if (scales) writer.ignore(holder, prefix + "node_count");
  if (names_disk) return;
  writer.ignore(holder, prefix + "os_disk_type");
  constexpr auto note =
      "A pool without osDisk.type gets a managed disk from Terraform, where AKS would choose an ephemeral one that "
      "fits.";
  if (!std::ranges::contains(writer.notes, note)) writer.notes.emplace_back(note);
}

void write_default_pool(TerraformWriter& writer, hcl::Section& cluster, const engine::Resource& pool,
                        Json& cluster_body) {
  Json body = plain_body(pool);
  hcl::Section& block = cluster.inner("default_node_pool");
  block.set("name", hcl::quote(pool.id.name()));
  take(body, "/properties/mode");
  // It takes no other taint.
  Json taints = take(body, "/properties/nodeTaints");
  const bool is_critical =
      taints.is_array() && std::erase(taints.get_ref<Json::array_t&>(), "CriticalAddonsOnly=true:NoSchedule") > 0;
  fill_pool(writer, block, cluster, "default_node_pool[0].", body);
  if (is_critical) block.set("only_critical_addons_enabled", "true");
  core::put(body, "/properties/nodeTaints", taints);
  core::put(cluster_body, "/properties/agentPoolProfiles/" + pool.id.name(), body["properties"]);
}

// The provider wants these though Azure does not.
void add_required_arguments(hcl::Section& cluster, const config::Aks& aks) {
  if (aks.image_cleaner && aks.image_cleaner->interval_hours == config::ImageCleaner().interval_hours)
    cluster.set("image_cleaner_interval_hours", std::to_string(aks.image_cleaner->interval_hours));
  for (hcl::Section& inner : cluster.sections) {
    if (inner.header == "web_app_routing" && !inner.has("dns_zone_ids")) inner.set("dns_zone_ids", "[]");
    if (inner.header == "key_vault_secrets_provider" && inner.attributes.empty())
      inner.set("secret_rotation_enabled", "false");
    if (inner.header.starts_with("azure_active_directory") && !inner.has("admin_group_object_ids"))
      inner.set("admin_group_object_ids", "[]");
  }
}

// Returns the pool that goes into it.
ResourceId write_cluster(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId first =
      resource.id.child("agentPools", core::text_at(take(body, "/properties/agentPoolProfiles"), "/0/name"));
  hcl::Section& block = writer.add_located("kubernetes_cluster", resource.id);
  block.inner("default_node_pool");
  writer.fill(block, "cluster", body);
  // The provider finds the vault by its key.
  take(body, "/properties/securityProfile/azureKeyVaultKms/keyVaultResourceId");
  write_mesh(writer, block, body);
  add_required_arguments(block, writer.subject.cluster.control_plane.aks);
  write_default_pool(writer, block, *std::ranges::find(writer.subject.graph, first, &engine::Resource::id), body);
  write_feature_blocks(writer, block);
  return first;
}

}  // namespace

Exported export_terraform(const Subject& subject) {
  TerraformWriter writer(subject);
  ResourceId default_pool;
  for (const engine::Resource& resource : subject.graph) {
    const ResourceId& id = resource.id;
    const bool is_window = id.is_a(types::maintenance_window) && resource.api_version.empty();
    if (!is_exported(resource) || id == default_pool || is_window) continue;
    Json body = writer.begin(resource);
    if (resource.ownership == engine::Ownership::Borrowed) {
      for (const auto& [type, name] : data_sources) {
        if (id.is_a(type) && can_be_looked_up(writer, id)) writer.look_up(name, id);
      }
      continue;
    }
    if (resource.sent_whole) {
      write_entry(writer, resource, body);
    } else if (id.is_a(types::group)) {
      writer.fill(writer.add("resource_group", id, id.name()), "group", body);
    } else if (id.is_a(types::identity)) {
      writer.fill(writer.add_located("user_assigned_identity", id), "identity", body);
    } else if (id.is_a(types::federated_credential)) {
      write_credential(writer, id, body);
    } else if (id.is_a(types::role_assignment)) {
      write_role(writer, resource, body);
    } else if (id.is_a(types::managed_cluster)) {
      default_pool = write_cluster(writer, resource, body);
    } else if (id.type().starts_with("Microsoft.Insights/") && resource.api_version.empty()) {
      write_monitoring(writer, resource, body);
    } else if (id.type().starts_with("Microsoft.KubernetesConfiguration/")) {
      write_extension(writer, resource, body);
    } else if (id.is_a(types::agent_pool)) {
      hcl::Section& block = writer.add("kubernetes_cluster_node_pool", id, id.name());
      block.set("kubernetes_cluster_id", writer.attribute(id.parent(), "id"));
      fill_pool(writer, block, block, "", body);
    } else {
      (id.type().starts_with("Microsoft.Network/") ? write_network_resource : write_machines)(writer, resource, body);
    }
    writer.end(body);
  }
  return writer.finish();
}

}  // namespace azkctl::convert
