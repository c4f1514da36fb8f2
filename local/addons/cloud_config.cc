#include "local/addons/cloud_config.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/volumes.h"

namespace azkctl::local::addons {
namespace {

// Go matches keys in any letter case.
class ConfigKeys {
 public:
  explicit ConfigKeys(const Json& object) {
    for (const auto& [key, value] : object.items()) values_[core::lower(key)] = value;
  }

  const Json& at(std::string_view key) const { return core::at(values_, "/" + core::lower(key)); }

  std::string text(std::string_view key, std::string_view fallback = {}) const {
    const std::string value = core::text_at(at(key), "");
    return value.empty() ? std::string(fallback) : value;
  }

  Result<bool> flag(std::string_view key, bool fallback = false) const {
    if (at(key).is_null()) return fallback;
    if (!at(key).is_boolean()) return fail(fmt::format("azure.json: {} must be true or false, without quotes", key));
    return at(key).get<bool>();
  }

  // The resource named by one key, in the group named by another or else in `resourceGroup`.
  std::string network_id(std::string_view type, std::string_view name_key, std::string_view group_key) const {
    return fmt::format("/subscriptions/{}/resourceGroups/{}/providers/Microsoft.Network/{}/{}", text("subscriptionId"),
                       text(group_key, text("resourceGroup")), type, text(name_key));
  }

 private:
  Json values_;
};

}  // namespace

Result<CloudConfig> parse_cloud_config(std::string_view text) {
  const auto documents = yaml::parse(text, "azure.json");
  if (!documents || documents->size() != 1 || documents->front().kind != yaml::Kind::Mapping)
    return fail("azure.json is no JSON or YAML object");
  const ConfigKeys keys(yaml::to_json(documents->front()));
  CloudConfig config{
      .location = keys.text("location"),
      .group =
          fmt::format("/subscriptions/{}/resourceGroups/{}", keys.text("subscriptionId"), keys.text("resourceGroup")),
      .network = keys.network_id("virtualNetworks", "vnetName", "vnetResourceGroup"),
      .security_group = keys.network_id("networkSecurityGroups", "securityGroupName", "securityGroupResourceGroup"),
      .subnet_name = keys.text("subnetName"),
      .balancer_name = keys.text("loadBalancerName"),
      .tags = kubernetes::parse_tags(keys.text("tags")),
      .identity = keys.text("userAssignedIdentityID"),
      .vm_type = core::lower(keys.text("vmType", "vmss"))};
  config.excludes_control_planes = TRY(keys.flag("excludeMasterFromStandardLB", true));
  config.disables_outbound_snat = TRY(keys.flag("disableOutboundSNAT"));
  config.uses_managed_identity = TRY(keys.flag("useManagedIdentityExtension"));
  config.disables_availability_sets = TRY(keys.flag("disableAvailabilitySetNodes"));
  config.enables_flex = TRY(keys.flag("enableVmssFlexNodes"));
  for (const auto& [key, value] : keys.at("tagsMap").items()) config.tags[key] = core::text_at(value, "");

  if (config.disables_availability_sets && config.vm_type != "vmss")
    return fail("azure.json: disableAvailabilitySetNodes needs the vmType vmss");
  if (!core::equals_ignoring_case(keys.text("loadBalancerSku", "standard"), "standard"))
    return fail("azure.json: the only loadBalancerSku that Azure still offers is Standard");
  return config;
}

Compute compute_of(const azure::Machine& machine) {
  if (machine.scale_set.empty()) return Compute::Plain;
  return azure::is_within(machine.id, machine.scale_set) ? Compute::Uniform : Compute::Flex;
}

// With the vmType vmss, getVMManagementTypeByNodeName tells all three kinds apart unless it is told not to look.
Result<> check_finds(const CloudConfig& config, const azure::Machine& machine) {
  const std::string node = core::lower(machine.computer_name);
  if (!azure::is_within(machine.id, config.group))
    return fail(fmt::format("instance not found: the machine of node {} is not in {}", node, config.group));

  const Compute compute = compute_of(machine);
  const bool has_nodes_name = compute != Compute::Uniform && core::lower(azure::parse_id(machine.id).name) == node;
  bool found = has_nodes_name;
  if (config.vm_type == "vmssflex") {
    found = compute == Compute::Flex;
  } else if (config.vm_type == "vmss" && config.disables_availability_sets && !config.enables_flex) {
    found = compute == Compute::Uniform;
  } else if (config.vm_type == "vmss") {
    found = compute != Compute::Plain || has_nodes_name;
  }
  if (found) return {};
  return fail(fmt::format("instance not found: with the vmType {}{}, node {} does not lead to {}", config.vm_type,
                          config.disables_availability_sets ? " and disableAvailabilitySetNodes" : "", node,
                          machine.id));
}

}  // namespace azkctl::local::addons
