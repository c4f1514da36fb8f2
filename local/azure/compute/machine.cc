#include "local/azure/compute/machine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/availability_set.h"
#include "local/azure/compute/guest_tasks.h"
#include "local/azure/compute/machine_disks.h"
#include "local/azure/compute/machine_profile.h"
#include "local/azure/compute/quota.h"
#include "local/azure/draft.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto interfaces_pointer = "/properties/networkProfile/networkInterfaces";
constexpr auto configurations_pointer = "/properties/networkProfileConfiguration/networkInterfaceConfigurations";
constexpr auto custom_data_pointer = "/properties/osProfile/customData";

std::string own_interface_id(const Draft& draft, const Json& configuration) {
  return fmt::format("{}/networkInterfaces/{}", draft.id.text, core::text_at(configuration, "/name"));
}

void shape_as_instance(const Draft& draft) {
  Json& properties = draft.body["properties"];
  draft.body["name"] = fmt::format("{}_{}", parse_id(draft.id.root).name, draft.id.name);
  draft.body["instanceId"] = draft.id.name;
  draft.body["sku"] = {{"name", core::at(properties, "/hardwareProfile/vmSize")}, {"tier", "Standard"}};
  properties["modelDefinitionApplied"] = "VirtualMachineScaleSet";
  properties["resilientVMDeletionStatus"] = "Disabled";
  Json interfaces = Json::array();
  for (const Json& configuration : core::list_at(draft.body, configurations_pointer)) {
    interfaces.push_back({{"id", own_interface_id(draft, configuration)}});
  }
  core::put(draft.body, interfaces_pointer, std::move(interfaces));
}

Answer<> check_machine_interface(const Store& store, const Draft& draft, const std::string& id, const Size& size) {
  const core::Document interface = store.find(id);
  if (core::text_at(*interface, "/type") != interface_type || interface->at("location") != draft.body.at("location")) {
    return refuse("NotFound", fmt::format("There is no network interface '{}' in the machine's region.", id), 404);
  }
  for (const std::string& user : store.users_of(id)) {
    if (user != draft.id.text) return refuse("NicInUse", fmt::format("{} is in use by {}.", id, user));
  }
  return check_accelerated_networking(*interface, size);
}

std::vector<std::string> interface_keys(const Json& machine) {
  std::vector<std::string> keys;
  for (const Json& interface : core::list_at(machine, interfaces_pointer))
    keys.push_back(core::lower(core::text_at(interface, "/id")));
  return keys;
}

Answer<> check_machine_interfaces(const Store& store, const Draft& draft, const Size& size) {
  const std::vector<std::string> keys = interface_keys(draft.body);
  if (keys.empty()) return invalid_parameter("networkProfile.networkInterfaces must name a network interface.");
  if (!draft.is_new() && keys != interface_keys(draft.before)) {
    return refuse("AddingOrDeletingNetworkInterfacesOnARunningVirtualMachineNotSupported",
                  "A machine keeps its network interfaces while it runs.");
  }
  if (draft.id.is(instance_type)) return {};
  for (const Json& interface : core::list_at(draft.body, interfaces_pointer)) {
    TRY(check_machine_interface(store, draft, core::text_at(interface, "/id"), size));
  }
  return {};
}

Answer<> check_may_write_machine(const Draft& draft, bool is_made) {
  if (draft.is_new() && draft.id.is(instance_type) && !is_made) {
    return refuse("NotFound", fmt::format("There is no instance {}: only its scale set makes one.", draft.id.name),
                  404);
  }
  if (const std::string error = core::text_at(draft.before, "/private/bootError"); !error.empty()) {
    return refuse("OperationNotAllowed",
                  fmt::format("The machine never came up ({}). Delete it, and make it again.", error), 409);
  }
  if (draft.is_new()) return is_made ? Answer<>() : check_custom_data(written_at(draft.body, custom_data_pointer));
  if (written_at(draft.body, custom_data_pointer) == written_at(draft.before, custom_data_pointer)) return {};
  return refuse("PropertyChangeNotAllowed", "osProfile.customData cannot change after creation.", 409);
}

Answer<> count_machine(const Subscription& subscription, const Draft& draft, const Size& size) {
  const std::string location = core::text_at(draft.body, "/location");
  Json counts = quota_counts(size, location, is_spot(draft.body["properties"]));
  TRY(check_machine_quota(subscription, location, core::at(draft.before, "/private/counts"), counts));
  counts.update(*TRY(place_machine(subscription.store, draft)));
  draft.body["private"]["counts"] = std::move(counts);
  return {};
}

// A scale set's capacity follows the machines that others attach to it or delete.
void change_capacity(Subscription& subscription, const Json& machine, std::int64_t change) {
  const std::string set = scale_set_of(machine);
  const core::Document found = subscription.store.find(set);
  if (core::at(*found, "/properties/virtualMachineProfile").is_null()) return;
  subscription.store.set(set, "/sku/capacity", core::integer_at(*found, "/sku/capacity") + change);
  touch(subscription.store, parse_id(set));
}

}  // namespace

Answer<> shape_machine(Subscription& subscription, const Draft& draft) {
  const bool is_made = core::flag_at(draft.body, "/private/made");
  TRY(check_may_write_machine(draft, is_made));
  const std::string size_name = core::text_at(draft.body, "/properties/hardwareProfile/vmSize");
  const Size* size = find_size(size_name);
  if (size == nullptr || !is_made || !draft.is_new()) size = TRY(offered_size(size_name, draft.body));
  if (draft.id.is(instance_type)) shape_as_instance(draft);

  Json& properties = draft.body["properties"];
  if (draft.is_new()) {
    properties["vmId"] = pki::random_uuid();
    properties["timeCreated"] = timestamp(subscription.now);
    put_default(properties, "/osProfile/computerName", draft.id.name);
  }
  const bool has_password =
      is_made || !draft.is_new() || !core::text_at(draft.request, "/properties/osProfile/adminPassword").empty();
  TRY(keep_data_disks(subscription.store, draft));
  TRY(shape_profile(properties, *size, draft.id.is(instance_type) ? ProfileOf::Uniform : ProfileOf::Plain,
                    has_password));
  Json& image = properties["storageProfile"]["imageReference"];
  put_default(image, "/exactVersion", exact_version(image));

  TRY(check_machine_interfaces(subscription.store, draft, *size));
  TRY(shape_assigned_identities(subscription, draft));
  TRY(count_machine(subscription, draft, *size));
  return attach_disks(subscription, draft, *size);
}

Answer<> realize_machine(Subscription& subscription, const Draft& draft) {
  if (draft.id.is(instance_type) &&
      core::at(draft.body, configurations_pointer) != core::at(draft.before, configurations_pointer)) {
    for (const Json& configuration : core::list_at(draft.body, configurations_pointer)) {
      TRY(write_at_once(subscription, own_interface_id(draft, configuration), interface_from(configuration)));
    }
  }
  if (!core::flag_at(draft.body, "/private/made") && scale_set_of(draft.before).empty())
    change_capacity(subscription, draft.body, 1);
  if (draft.is_new()) await_boot(subscription, draft.body);
  return {};
}

void release_machine(Subscription& subscription, const Json& machine) {
  drop_tasks(subscription.store, machine);
  release_disks(subscription, machine);
  for (const Json& interface : core::list_at(machine, interfaces_pointer)) {
    if (core::text_at(interface, "/properties/deleteOption") == "Delete")
      discard(subscription, parse_id(core::text_at(interface, "/id")));
  }
  if (!core::flag_at(machine, "/private/retired")) change_capacity(subscription, machine, -1);
}

void show_machine(const Subscription& subscription, Json& machine) {
  for (const core::Document& extension : children_of(subscription.store, machine, "extensions")) {
    machine["resources"].push_back(view(subscription, *extension));
  }
  if (machine["type"] != instance_type) return;
  const core::Document set = subscription.store.find(scale_set_of(machine));
  machine["properties"]["latestModelApplied"] = core::at(machine, "/private/model") == core::at(*set, "/private/model");
}

std::string scale_set_of(const Json& machine) {
  if (core::text_at(machine, "/type") == instance_type) return parse_id(core::text_at(machine, "/id")).root;
  return core::text_at(machine, "/properties/virtualMachineScaleSet/id");
}

Json interface_from(const Json& configuration) {
  Json interface = {{"properties", core::at(configuration, "/properties")}};
  core::erase(interface, "/properties/deleteOption");
  return interface;
}

}  // namespace azkctl::local::azure
