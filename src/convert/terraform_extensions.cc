// Istio's gateways, managed Prometheus and Flux, between azurerm's blocks and our file.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "convert/import/aks_file.h"
#include "convert/terraform_features.h"

namespace azkctl::convert {
namespace {

constexpr auto gateways_pointer = "/properties/serviceMeshProfile/istio/components/ingressGateways";

std::string gateway_argument(std::string_view mode) { return core::lower(mode) + "_ingress_gateway_enabled"; }

void import_gateways(const TerraformReader& reader, const Instance& cluster, Draft& draft) {
  for (const std::string_view mode : spellings(config::GatewayMode())) {
    const Json is_on =
        reader.json_of(Setting(cluster)["service_mesh_profile"][gateway_argument(mode)], hcl::Kind::Bool);
    if (!draft.at("/controlPlane/aks/istio").is_object() || (is_on != true && !is_gap(is_on))) continue;
    const std::string item = draft.next_item("/controlPlane/aks/istio/ingressGateways");
    draft.set(item, is_on == true ? Json{{"mode", mode}} : Json{{"mode", mode}, {"enabled", is_on}});
  }
}

void import_metrics(TerraformReader& reader, const Instance& cluster, Draft& draft) {
  for (const Instance* association : reader.index.with("azurerm_monitor_data_collection_rule_association",
                                                       "target_resource_id", attribute_of(cluster, "id"))) {
    const Instance* rule =
        reader.find("azurerm_monitor_data_collection_rule", "id", association->written["data_collection_rule_id"]);
    if (rule == nullptr || !draft.at("/controlPlane/aks/prometheus").is_object()) continue;
    const Setting workspace = Setting(*rule)["destinations"]["monitor_account"]["monitor_account_id"];
    if (workspace.is_absent()) continue;
    draft.set("/controlPlane/aks/prometheus/workspace", reader.json_of(workspace));
    reader.trace("/controlPlane/aks/prometheus/workspace", workspace);
    reader.used.insert(
        {association, rule,
         reader.find("azurerm_monitor_data_collection_endpoint", "id", rule->written["data_collection_endpoint_id"])});
    reader.into.replace(rule->place, fmt::format("{} becomes azkctl's data collection rule, which forwards all metrics",
                                                 rule->address));
  }
}

// As Azure's body has them.
Json flux_properties(const TerraformReader& reader, const Setting& source) {
  const Setting git = source["git_repository"];
  Json properties{
      {"namespace", source["namespace"].is_absent() ? Json("default") : reader.json_of(source["namespace"])},
      {"gitRepository",
       {{"url", reader.json_or_null(git["url"])},
        {"localAuthRef", reader.json_or_null(git["local_auth_reference"])},
        {"syncIntervalInSeconds", reader.json_or_null(git["sync_interval_in_seconds"], hcl::Kind::Number)}}}};
  properties["gitRepository"]["repositoryRef"][git["reference_type"].value.text] =
      reader.json_or_null(git["reference_value"]);
  for (const Setting& each : source["kustomizations"].items())
    properties["kustomizations"][each.address] = {
        {"path", reader.json_or_null(each["path"])},
        {"prune", reader.json_or_null(each["garbage_collection_enabled"], hcl::Kind::Bool)}};
  return properties;
}

void import_flux(TerraformReader& reader, const Instance& cluster, Draft& draft) {
  const hcl::Value id = attribute_of(cluster, "id");
  for (const Instance* extension : reader.index.with("azurerm_kubernetes_cluster_extension", "cluster_id", id)) {
    if (!core::equals_ignoring_case(extension->written["extension_type"].text, "microsoft.flux")) continue;
    draft.set("/controlPlane/aks/flux", Json::object());
    reader.use(extension, {"cluster_id", "extension_type"});
  }
  for (const Instance* source : reader.index.with("azurerm_kubernetes_flux_configuration", "cluster_id", id)) {
    const Setting whole(*source);
    const std::string item = draft.next_item("/controlPlane/aks/flux/sources");
    if (!describe_flux_source(draft, reader.json_of(whole["name"]), flux_properties(reader, whole))) continue;
    reader.trace(item, whole);
    reader.use(source, {"cluster_id", "namespace", "scope", "git_repository", "kustomizations", "depends_on"});
  }
}

void write_flux_source(TerraformWriter& writer, hcl::Section& block, const std::string& name, Json& body) {
  const Json reference = take(body, "/properties/gitRepository/repositoryRef");
  take(body, "/properties/sourceKind");
  writer.fill(block, "flux", body);
  block.set("git_repository.reference_type", hcl::quote(reference.begin().key()));
  block.set("git_repository.reference_value", writer.expression(reference.front()));
  Json folder{{"properties", take(body, "/properties/kustomizations").front()}};
  block.set("kustomizations.name", hcl::quote(name));
  writer.fill(block.inner("kustomizations"), "kustomization", folder);
}

}  // namespace

void import_extensions(TerraformReader& reader, const Instance& cluster, Draft& draft) {
  import_gateways(reader, cluster, draft);
  import_metrics(reader, cluster, draft);
  import_flux(reader, cluster, draft);
}

void write_mesh(TerraformWriter& writer, hcl::Section& cluster, Json& body) {
  const std::optional<config::Istio>& istio = writer.subject.cluster.control_plane.aks.istio;
  if (!istio) return;
  hcl::Section& block = cluster.inner("service_mesh_profile");
  for (const Json& gateway : take(body, gateways_pointer)) {
    if (core::flag_at(gateway, "/enabled")) block.set(gateway_argument(core::text_at(gateway, "/mode")), "true");
  }
  if (!block.has("revisions")) {
    block.set("revisions",
              fmt::format("[{}]", writer.add_variable("istio_revision",
                                                      "As asm-1-27. azurerm does not leave the choice to AKS.")));
  }
}

void write_extension(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  const bool is_source = id.is_a(types::flux_configuration);
  hcl::Section& block =
      writer.add(is_source ? "kubernetes_flux_configuration" : "kubernetes_cluster_extension", id, id.name());
  block.set("cluster_id", writer.attribute(id.parent(), "id"));
  if (is_source) return write_flux_source(writer, block, id.name(), body);
  block.set("extension_type", writer.expression(take(body, "/properties/extensionType")));
  take(body, "/properties/autoUpgradeMinorVersion");
}

}  // namespace azkctl::convert
