#include "local/azure/types.h"

#include <map>

#include <nlohmann/json.hpp>

#include "local/azure/aks/agent_pool.h"
#include "local/azure/aks/cluster_links.h"
#include "local/azure/aks/extensions.h"
#include "local/azure/aks/managed_cluster.h"
#include "local/azure/aks/node_group.h"
#include "local/azure/aks/power.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/compute/availability_set.h"
#include "local/azure/compute/disk.h"
#include "local/azure/compute/instance_view.h"
#include "local/azure/compute/machine.h"
#include "local/azure/compute/scale_set.h"
#include "local/azure/compute/scripts.h"
#include "local/azure/identity/federation.h"
#include "local/azure/identity/roles.h"
#include "local/azure/monitoring.h"
#include "local/azure/network/balancer.h"
#include "local/azure/network/interface.h"
#include "local/azure/network/network.h"
#include "local/azure/network/peering.h"
#include "local/azure/network/security_rules.h"
#include "local/azure/prometheus.h"

namespace azkctl::local::azure {
namespace {

using Types = std::map<std::string, Type, core::LessIgnoringCase>;

void add_network_steps(Types& types) {
  const auto steps = [&](const std::string& name) -> Steps& { return types.at("Microsoft.Network/" + name).steps; };
  steps("virtualNetworks") = {.check = check_virtual_network, .release = release_virtual_network};
  types.at(peering_type).steps = {.shape = shape_peering, .realize = connect_peering, .show = show_peering};
  steps("virtualNetworks/subnets") = {.shape = shape_subnet, .show = show_subnet};
  steps("natGateways") = {.check = check_nat_gateway, .show = show_subnets_served};
  steps("networkSecurityGroups") = {.check = check_security_rules, .show = show_security_group};
  steps("routeTables") = {.show = show_subnets_served};
  steps("publicIPAddresses") = {.shape = shape_public_address, .show = show_public_address};
  steps("loadBalancers") = {.check = check_balancer};
  steps("loadBalancers/frontendIPConfigurations") = {.shape = shape_ip_configuration, .show = show_balancer_part};
  steps("loadBalancers/backendAddressPools") = {.show = show_balancer_part};
  steps("loadBalancers/probes") = {.show = show_balancer_part};
  for (const std::string& name : {std::string(interface_type), instance_type + std::string("/networkInterfaces")}) {
    types.at(name).steps = {.shape = shape_interface, .realize = check_interface, .show = show_interface};
    types.at(name + "/ipConfigurations").steps = {.shape = shape_ip_configuration};
  }
}

void add_compute_steps(Types& types) {
  types.at(disk_type).steps = {.shape = shape_disk};
  types.at("Microsoft.Compute/snapshots").steps = {.shape = shape_disk};
  types.at(availability_set_type).steps = {.shape = shape_availability_set, .show = show_availability_set};
  types.at(scale_set_type).steps = {.shape = shape_scale_set,
                                    .realize = realize_scale_set,
                                    .release = release_scale_set,
                                    .show = show_scale_set,
                                    .observe = observe_scale_set};
  types.at(scale_set_type + std::string("/extensions")).steps = {
      .shape = shape_extension, .realize = realize_model_extension, .release = release_model_extension};
  for (const std::string name : {machine_type, instance_type}) {
    types.at(name).steps = {.shape = shape_machine,
                            .realize = realize_machine,
                            .release = release_machine,
                            .show = show_machine,
                            .observe = observe_machine};
    types.at(name + "/extensions").steps = {
        .shape = shape_extension, .realize = start_extension, .release = stop_script, .observe = observe_script};
    types.at(name + "/runCommands").steps = {
        .shape = shape_run_command, .realize = start_run_command, .release = stop_script, .observe = observe_script};
  }
}

// The durations are medians, and the defaults as seen, in the recorded tests of Azure/azure-cli,
// Azure/azure-service-operator and kubernetes-sigs/cloud-provider-azure. A node image upgrade is given the time of a
// version upgrade, and an extension a minute. AKS's enums and ranges are those of its API 2026-05-01 and of
// https://learn.microsoft.com/azure/aks/custom-node-configuration-reference.
Types read_types() {
  Json tables = Json::parse(
#include "local/azure/types.json.inc"
  );
  tables.update(Json::parse(
#include "local/azure/aks_types.json.inc"
      ));
  tables.update(Json::parse(
#include "local/azure/compute_types.json.inc"
      ));
  tables.update(Json::parse(
#include "local/azure/monitoring_types.json.inc"
      ));
  Types types;
  for (const auto& [name, own] : tables.items()) {
    Json table = tables.value(own.value("like", ""), Json::object());
    table.merge_patch(own);
    types[name] = {.name = name, .table = std::move(table)};
  }

  types.at(cluster_type).steps = {.shape = shape_cluster,
                                  .realize = realize_cluster,
                                  .check = check_cluster,
                                  .follow = reconcile_node_group,
                                  .release = remove_node_group,
                                  .show = show_cluster};
  types.at(pool_type).steps = {.shape = shape_pool, .realize = roll_out_pool_change, .show = show_pool_power};
  types.at(workspace_type).steps = {.shape = shape_workspace};
  types.at(collection_rule_type).steps = {.shape = shape_collection_rule};
  types.at(collection_endpoint_type).steps = {.shape = shape_collection_endpoint};
  types.at(monitor_account_type).steps = {
      .shape = shape_monitor_account, .realize = make_account_group, .release = remove_account_group};
  types.at(cluster_extension_type).steps = {.shape = shape_cluster_extension};
  types.at(flux_configuration_type).steps = {.shape = shape_flux_configuration};
  types.at(identity_type).steps = {.shape = shape_identity};
  types.at(credential_type).steps = {.shape = shape_credential};
  types.at("Microsoft.ContainerRegistry/registries").steps = {.shape = shape_registry};
  add_network_steps(types);
  add_compute_steps(types);
  return types;
}

}  // namespace

bool Draft::is_new() const { return before.is_null(); }

bool Type::has(std::string_view flag) const { return table->contains(flag) && table->at(flag) == true; }

const Type* find_type(std::string_view name) {
  static const Types types = read_types();
  const auto found = types.find(name);
  return found == types.end() ? nullptr : &found->second;
}

const Type& type_of(const Json& resource) {
  static const Type plain;
  const Type* type = find_type(core::text_at(resource, "/type"));
  return type != nullptr ? *type : plain;
}

}  // namespace azkctl::local::azure
