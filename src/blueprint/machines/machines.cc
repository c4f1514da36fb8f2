#include "blueprint/machines/machines.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/declare.h"
#include "blueprint/machines/creation_settings.h"
#include "bootstrap/kubeadm.h"
#include "config/defaults.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

engine::Resource member_of(const Site& site, const MachineGroup& group, const ResourceId& id, const std::string& noun) {
  engine::Resource resource = located(site, id, noun);
  resource.origin = group.origin;
  resource.fields.push_back(mutable_field(core::child_pointer("/tags", marks::pool_tag), group.pool.name));
  return resource;
}

engine::Resource availability_set(const Site& site, const MachineGroup& group, const Inputs& inputs) {
  const config::NodePool& pool = group.pool;
  const int most_domains =
      inputs.catalog.region(site.cluster.location).value_or(catalog::Region()).fault_domains.value_or(2);
  engine::Resource set = member_of(site, group, group.set, "availability set");
  set.fields.append_range(
      std::array{creation_field("/sku/name", "Aligned"),  // For managed disks.
                 fixed_field("/properties/platformFaultDomainCount", pool.fault_domains.value_or(most_domains),
                             pool.fault_domains.has_value(), group.at("faultDomains")),
                 fixed_field("/properties/platformUpdateDomainCount", pool.update_domains.value_or(5),
                             pool.update_domains.has_value(), group.at("updateDomains"))});
  return set;
}

// One fault domain is Azure's word for "as many as there are".
engine::Resource scale_set(const Site& site, const MachineGroup& group) {
  const config::NodePool& pool = group.pool;
  Json zones = Json::array();
  for (const int zone : pool.zones.value_or(std::vector<int>())) zones.push_back(std::to_string(zone));
  engine::Resource set = member_of(site, group, group.set, "scale set");
  set.fields.append_range(
      std::array{fixed_field("/properties/orchestrationMode",
                             pool.compute == config::Compute::Flex ? "Flexible" : "Uniform", true, group.at("compute")),
                 compared(fixed_field("/zones", zones.empty() ? Json() : zones,
                                      site.cluster.source.is_written(group.at("zones")), group.at("zones")),
                          engine::as_set),
                 fixed_field("/properties/platformFaultDomainCount", pool.fault_domains.value_or(1),
                             pool.fault_domains.has_value(), group.at("faultDomains")),
                 creation_field("/properties/singlePlacementGroup", false)});
  return set;
}

// How the autoscaler finds a scale set, and predicts its nodes while it has none:
// github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler/cloudprovider/azure.
engine::Tags autoscaler_tags(const Site& site, const config::NodePool& pool) {
  const auto predicted = [](std::string_view what, std::string_view key) {
    std::string tag = fmt::format("k8s.io_cluster-autoscaler_node-template_{}_", what);
    for (const char c : key) tag += c == '_' ? "~2" : c == '/' ? "_" : std::string(1, c);
    return tag;
  };
  engine::Tags tags{{"cluster-autoscaler-enabled", "true"},
                    {"cluster-autoscaler-name", site.short_name},
                    {"min", std::to_string(pool.autoscale->min)},
                    {"max", std::to_string(pool.autoscale->max)}};
  for (const auto& [key, value] : bootstrap::node_labels(pool)) tags[predicted("label", key)] = value;
  for (const config::Taint& taint : pool.taints)
    tags[predicted("taint", taint.key)] = fmt::format("{}:{}", taint.value.value_or(""), taint.effect);
  return tags;
}

// The autoscaler's count is left alone, but it does not itself grow a set that lies below its minimum.
engine::Field capacity(const MachineGroup& group) {
  const config::NodePool& pool = group.pool;
  if (!pool.autoscale)
    return undoable_field("/sku/capacity", config::initial_count(pool), pool.count.has_value(), group.at("count"));
  return compared(mutable_field("/sku/capacity", config::initial_count(pool), group.at("autoscale.min")),
                  [least = pool.autoscale->min](const Json&, const Json& live) {
                    return engine::Verdict{core::integer_at(live, "") >= least};
                  });
}

void add_model(engine::Resource& set, const Site& site, const MachineGroup& group, const Inputs& inputs) {
  const std::string model = "/properties/virtualMachineProfile";
  const std::string nics = model + "/networkProfile/networkInterfaceConfigurations";
  set.fields.push_back(capacity(group));
  set.fields.append_range(machine_profile(site, group, inputs));
  set.fields.push_back(creation_field(model + "/osProfile/computerNamePrefix", group.name));
  set.fields.push_back(
      creation_field(nics, Json::array({{{"name", group.name}, {"properties", {{"primary", true}}}}})));
  set.fields.append_range(nic_profile(site, group, inputs, nics + "/0/properties"));
  if (group.pool.compute == config::Compute::Flex) {
    set.fields.push_back(creation_field(model + "/networkProfile/networkApiVersion", "2020-11-01"));
    set.fields.push_back(creation_field(nics + "/0/properties/deleteOption", "Delete"));
  } else {
    // Surplus instances would join the cluster and vanish, and an automatic upgrade would restart nodes undrained.
    set.fields.push_back(creation_field("/properties/overprovision", false));
    set.fields.push_back(creation_field("/properties/upgradePolicy/mode", "Manual"));
  }
  if (group.pool.autoscale) set.tags.insert_range(autoscaler_tags(site, group.pool));
  set.not_resent = {model + "/extensionProfile", model + "/extensionProfile/extensions"};
  set.needs.append_range(profile_needs(site, group));
}

engine::Resource nic(const Site& site, const MachineGroup& group, const Inputs& inputs, const std::string& name) {
  engine::Resource resource = member_of(site, group, site.group.provided(types::nic, name), "NIC");
  resource.fields.append_range(nic_profile(site, group, inputs, "/properties"));
  resource.needs.append_range(profile_needs(site, group));
  if (group.duty == MachineRole::Bastion) {
    const ResourceId address = site.group.provided(types::public_ip, name);
    resource.fields.push_back(
        mutable_field("/properties/ipConfigurations/0/properties/publicIPAddress/id", address.text()));
    resource.needs.push_back(address);
  }
  return resource;
}

engine::Resource vm(const Site& site, const MachineGroup& group, const Inputs& inputs, const ResourceId& nic_id,
                    std::size_t index) {
  engine::Resource resource = member_of(site, group, site.group.provided(types::vm, nic_id.name()), "VM");
  resource.fields.append_range(machine_profile(site, group, inputs));
  resource.fields.push_back(creation_field("/properties/osProfile/computerName", nic_id.name()));
  resource.fields.push_back(
      creation_field("/properties/networkProfile/networkInterfaces", Json::array({{{"id", nic_id.text()}}})));
  if (!group.set.empty()) {
    const char* key = group.set.is_a(types::scale_set) ? "virtualMachineScaleSet" : "availabilitySet";
    resource.fields.push_back(creation_field(fmt::format("/properties/{}/id", key), group.set.text()));
  }
  if (const auto zones = group.pool.zones.value_or(std::vector<int>()); !zones.empty())
    resource.fields.push_back(creation_field("/zones", Json::array({std::to_string(zones[index % zones.size()])})));
  resource.needs.append_range(std::array{nic_id, group.set});
  return resource;
}

}  // namespace

Result<engine::Graph> machines(const Site& site, const MachineGroup& group, const Inputs& inputs) {
  engine::Graph graph;
  if (group.duty == MachineRole::Bastion) {
    graph.push_back(public_address(site, group.name));
    graph.back().fields.push_back(mutable_field(core::child_pointer("/tags", marks::pool_tag), group.pool.name));
  } else {
    graph.push_back(group.set.is_a(types::scale_set) ? scale_set(site, group) : availability_set(site, group, inputs));
    graph.back().fields.append_range(creation_settings(site, group));
  }
  if (group.has_model) {
    add_model(graph.back(), site, group, inputs);
    TRY(apply_patch(graph.back(), *group.pool.arm, site, group.at("arm")));
  }
  const std::vector<std::string> names = machine_names(group);
  for (std::size_t i = 0; i < names.size(); ++i) {
    graph.push_back(nic(site, group, inputs, names[i]));
    graph.push_back(vm(site, group, inputs, graph.back().id, i));
    TRY(apply_patch(graph.back(), *group.pool.arm, site, group.at("arm")));
  }
  for (engine::Resource& resource : graph) {
    for (engine::Field& field : resource.fields) field.routine |= field.origin.empty() && field.shown.empty();
  }
  return graph;
}

}  // namespace azkctl::blueprint
