#include "local/azure/compute/machine_report.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/machine.h"
#include "local/azure/draft.h"
#include "local/azure/network/interface.h"
#include "local/azure/network/network.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

// As the resource itself spells it. Empty if there is none.
std::string spelled_id(const Store& store, const Json& reference) {
  return core::text_at(*store.find(core::text_at(reference, "/id")), "/id");
}

void add_machine_network(const Store& store, const Json& record, Machine& machine) {
  const Json& primary = primary_of(core::list_at(record, "/properties/networkProfile/networkInterfaces"));
  const core::Document interface = store.find(core::text_at(primary, "/id"));
  machine.nic = core::text_at(*interface, "/id");
  machine.ip_forwarding = core::flag_at(*interface, "/properties/enableIPForwarding");
  for (const core::Document& configuration : children_of(store, *interface, "ipConfigurations")) {
    const Json& properties = configuration->at("properties");
    if (!core::flag_at(properties, "/primary")) continue;
    const core::Document subnet = store.find(core::text_at(properties, "/subnet/id"));
    machine.address = core::text_at(properties, "/privateIPAddress");
    machine.subnet = core::text_at(*subnet, "/id");
    if (const auto range = range_of(*subnet)) machine.subnet_range = fmt::to_string(*range);
    machine.public_address =
        core::text_at(*store.find(core::text_at(properties, "/publicIPAddress/id")), "/properties/ipAddress");
    for (const Json* holder : {&*subnet, &*interface}) {
      std::string group = spelled_id(store, core::at(*holder, "/properties/networkSecurityGroup"));
      if (!group.empty()) machine.security_groups.push_back(std::move(group));
    }
    for (const Json& pool : core::list_at(properties, "/loadBalancerBackendAddressPools")) {
      machine.backend_pools.push_back(spelled_id(store, pool));
    }
  }
}

Machine machine_on_record(const Store& store, const Json& record) {
  const Json& properties = record.at("properties");
  Machine machine{
      .id = record.at("id"),
      .uid = core::text_at(properties, "/vmId"),
      .computer_name = core::text_at(properties, "/osProfile/computerName"),
      .custom_data =
          pki::from_base64(core::text_at(written_at(record, "/properties/osProfile/customData"), "")).value_or(""),
      .admin_user = core::text_at(properties, "/osProfile/adminUsername"),
      .size = core::text_at(properties, "/hardwareProfile/vmSize"),
      .location = record.at("location"),
      .zone = core::text_at(record, "/zones/0"),
      .fault_domain = static_cast<int>(core::integer_at(record, "/private/faultDomain")),
      .image = core::at(properties, "/storageProfile/imageReference"),
      .scale_set = scale_set_of(record)};
  for (const Json& key : core::list_at(properties, "/osProfile/linuxConfiguration/ssh/publicKeys")) {
    machine.ssh_keys.push_back(core::text_at(key, "/keyData"));
  }
  const core::Document set = record.at("type") == instance_type ? store.find(machine.scale_set) : core::Document();
  for (const auto& [id, ids] : core::at(set->is_null() ? record : *set, "/identity/userAssignedIdentities").items()) {
    if (store.contains(id)) machine.identities.push_back(core::text_at(*store.find(id), "/id"));
  }
  for (const Json& disk : core::list_at(properties, "/storageProfile/dataDisks")) {
    const core::Document found = store.find(core::text_at(disk, "/managedDisk/id"));
    machine.disks.push_back(
        {.lun = static_cast<int>(core::integer_at(disk, "/lun")),
         .id = core::text_at(found->is_null() ? disk.at("managedDisk") : *found, "/id"),
         .size_gib = core::integer_at(*found, "/properties/diskSizeGB", core::integer_at(disk, "/diskSizeGB"))});
  }
  add_machine_network(store, record, machine);
  return machine;
}

}  // namespace

std::vector<Machine> report_machines(const Store& store) {
  std::vector<Machine> machines;
  for (const auto* type : {machine_type, instance_type}) {
    for (const core::Document& record : store.below(subscription_path(), type)) {
      if (core::text_at(*record, state_pointer) == "Deleting" || !core::at(*record, "/private/bootError").is_null())
        continue;
      machines.push_back(machine_on_record(store, *record));
    }
  }
  std::ranges::sort(machines, core::LessIgnoringCase(), &Machine::id);
  return machines;
}

}  // namespace azkctl::local::azure
