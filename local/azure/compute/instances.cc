#include "local/azure/compute/instances.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/availability_set.h"
#include "local/azure/compute/machine.h"
#include "local/azure/compute/machine_profile.h"
#include "local/azure/compute/scale_set.h"
#include "local/azure/compute/scripts.h"
#include "local/azure/conflicts.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/listing.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"
#include "local/azure/resources.h"

namespace azkctl::local::azure {
namespace {

constexpr auto model_interfaces_pointer =
    "/properties/virtualMachineProfile/networkProfile/networkInterfaceConfigurations";

// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-instance-ids
std::string six_base36_digits(std::uint64_t number) {
  constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text(6, '0');
  for (auto place = text.rbegin(); place != text.rend(); ++place, number /= 36) *place = digits[number % 36];
  return text;
}

std::uint64_t random_number() {
  std::uint64_t number = 0;
  for (const char byte : pki::random_bytes(8)) number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

// What both kinds of instance take from the model.
Json machine_from_model(const Store& store, const Json& set, std::int64_t order) {
  Json properties = core::at(set, model_pointer);
  for (const auto* key : {"networkProfile", "extensionProfile", "timeCreated"}) properties.erase(key);
  properties["hardwareProfile"]["vmSize"] = core::at(set, "/sku/name");
  Json& os = properties["osProfile"];
  os["computerName"] =
      core::text_at(os, "/computerNamePrefix") + six_base36_digits(is_flexible(set) ? random_number() : order);
  os.erase("computerNamePrefix");
  os["customData"] = written_at(set, "/properties/virtualMachineProfile/osProfile/customData");

  Json machine = {{"location", set.at("location")},
                  {"tags", core::at(set, "/tags")},
                  {"properties", std::move(properties)},
                  {"private", {{"made", true}, {"order", order}, {"model", core::at(set, "/private/model")}}}};
  if (Json zone = emptiest_zone(store, set); !zone.is_null()) machine["zones"].push_back(std::move(zone));
  return machine;
}

// Makes its network interfaces, and returns its id.
Answer<std::string> prepare_flexible(Subscription& subscription, const Json& set, Json& machine) {
  const ResourceId id = parse_id(core::text_at(set, "/id"));
  for (const Json& configuration : core::list_at(set, model_interfaces_pointer)) {
    Json interface = interface_from(configuration);
    interface["location"] = set.at("location");
    const std::string name = fmt::format("{}/providers/{}/{}-{}", id.scope, interface_type,
                                         core::text_at(configuration, "/name"), pki::hex(pki::random_bytes(4)));
    TRY(write_at_once(subscription, name, interface));
    machine["properties"]["networkProfile"]["networkInterfaces"].push_back(
        {{"id", name},
         {"properties",
          {{"primary", core::at(configuration, "/properties/primary")},
           {"deleteOption", core::at(configuration, "/properties/deleteOption")}}}});
  }
  machine["identity"] = core::at(set, "/identity");
  machine["properties"]["virtualMachineScaleSet"]["id"] = id.text;
  if (machine["tags"].size() < 50)
    machine["tags"]["VirtualMachineProfileTimeCreated"] =
        core::at(set, "/properties/virtualMachineProfile/timeCreated");
  return fmt::format("{}/providers/{}/{}_{}", id.scope, machine_type, id.name, pki::hex(pki::random_bytes(4)));
}

// Extensions that were put on the machine itself stay.
Answer<> apply_extensions(Subscription& subscription, const Json& set, const Json& machine) {
  Store& store = subscription.store;
  const std::string in_model = core::text_at(set, "/id") + "/extensions/";
  for (const core::Document& old : children_of(store, machine, "extensions")) {
    if (core::at(*old, "/private/fromModel").is_null() || store.contains(in_model + core::text_at(*old, "/name")))
      continue;
    discard(subscription, parse_id(core::text_at(*old, "/id")));
  }
  for (const core::Document& extension : children_of(store, set, "extensions")) {
    const std::string id = core::text_at(machine, "/id") + "/extensions/" + core::text_at(*extension, "/name");
    const std::string digest = script_digest(*extension);
    if (core::text_at(*store.find(id), "/private/fromModel") == digest) continue;
    Json copy = {{"properties", extension->at("properties")}, {"private", {{"fromModel", digest}}}};
    copy["properties"]["protectedSettings"] = written_at(*extension, "/properties/protectedSettings");
    if (is_flexible(set)) copy["location"] = set.at("location");
    TRY(write(subscription, parse_id(id), copy));
  }
  return {};
}

Answer<> make_instance(Subscription& subscription, const Json& set, std::int64_t order) {
  Json machine = machine_from_model(subscription.store, set, order);
  std::string id = fmt::format("{}/virtualMachines/{}", core::text_at(set, "/id"), order);
  if (is_flexible(set)) {
    id = TRY(prepare_flexible(subscription, set, machine));
  } else {
    machine["properties"]["networkProfileConfiguration"]["networkInterfaceConfigurations"] =
        core::at(set, model_interfaces_pointer);
  }
  const core::Document stored = TRY(write(subscription, parse_id(id), machine));
  touch(subscription.store, parse_id(id));
  return apply_extensions(subscription, set, *stored);
}

// With overprovisioning Azure makes more than are wanted and keeps those that come up first. Only the gap that the
// others leave among the ids is simulated.
Answer<> scale_out(Subscription& subscription, const Json& set, std::int64_t more) {
  const std::int64_t surplus = core::flag_at(set, "/properties/overprovision") ? 1 + (more / 5) : 0;
  std::int64_t order = core::integer_at(set, "/private/next");
  for (std::int64_t i = 0; i < more; ++i) {
    if (i == more / 2) order += surplus;
    TRY(make_instance(subscription, set, order++));
  }
  subscription.store.set(core::text_at(set, "/id"), "/private/next", order);
  return {};
}

void retire(Subscription& subscription, const Json& machine) {
  const std::string id = core::text_at(machine, "/id");
  subscription.store.set(id, "/private/retired", true);
  set_state(subscription, parse_id(id), "Deleting");
  subscription.effects.to_delete.push_back(id);
}

// The newest of the fullest zone goes first:
// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-scale-in-policy
void scale_in(Subscription& subscription, std::vector<core::Document> members, std::int64_t fewer) {
  const auto rank = [](const core::Document& machine) {
    return std::pair(core::text_at(*machine, state_pointer) == "Deleting",
                     core::integer_at(*machine, "/private/order", -1));
  };
  std::ranges::sort(members, {}, rank);
  std::map<std::string, std::vector<core::Document>> zones;
  for (const core::Document& machine : members) zones[core::text_at(*machine, "/zones/0")].push_back(machine);
  for (; fewer > 0; --fewer) {
    const auto urgency = [&](const auto& zone) {
      const auto [is_deleting, order] = rank(zone.second.back());
      return std::tuple(is_deleting, zone.second.size(), order);
    };
    const auto fullest = std::ranges::max_element(zones, {}, urgency);
    retire(subscription, *fullest->second.back());
    fullest->second.pop_back();
    if (fullest->second.empty()) zones.erase(fullest);
  }
}

// A Flexible set's instance ids are its machines' names.
Answer<std::vector<core::Document>> chosen_instances(const Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document set = TRY(require(subscription, id));
  if (is_in_node_group(subscription.store, id))
    return refuse("MethodNotAllowed", "Only AKS changes its scale sets.", 405);
  TRY(check_idle(subscription, id, call.method));
  const Json& names = core::list_at(*call.body, "/instanceIds");
  if (names.empty()) return invalid_parameter("instanceIds is missing.");
  if (names == Json::array({"*"})) return members_of(subscription.store, *set);
  const std::string collection =
      is_flexible(*set) ? fmt::format("{}/providers/{}/", id.scope, machine_type) : id.text + "/virtualMachines/";
  std::vector<core::Document> machines;
  for (const Json& name : names) {
    machines.push_back(subscription.store.find(collection + core::text_at(name, "")));
    if (core::equals_ignoring_case(scale_set_of(*machines.back()), id.text)) continue;
    return invalid_parameter(fmt::format("{} is no instance id of this scale set.", core::dump(name)));
  }
  return machines;
}

std::vector<core::Document> machines_of(const Store& store, const Json& set) {
  if (!is_flexible(set)) return children_of(store, set, "virtualMachines");
  std::vector<core::Document> machines;
  for (const std::string& user : store.users_of(core::text_at(set, "/id"))) {
    if (core::Document found = store.find(user); core::text_at(*found, "/type") == machine_type)
      machines.push_back(std::move(found));
  }
  return machines;
}

}  // namespace

std::vector<core::Document> members_of(const Store& store, const Json& set) {
  std::vector<core::Document> members = machines_of(store, set);
  std::erase_if(members, [](const core::Document& machine) { return core::flag_at(*machine, "/private/retired"); });
  return members;
}

Answer<> scale_to_capacity(Subscription& subscription, const std::string& set_id) {
  const core::Document set = subscription.store.find(set_id);
  std::vector<core::Document> members = members_of(subscription.store, *set);
  const std::int64_t more = core::integer_at(*set, "/sku/capacity") - std::ssize(members);
  if (more < 0) scale_in(subscription, std::move(members), -more);
  return more > 0 ? scale_out(subscription, *set, more) : Answer<>();
}

Answer<> apply_model(Subscription& subscription, const std::string& set_id,
                     const std::vector<core::Document>& machines) {
  const core::Document set = subscription.store.find(set_id);
  for (const core::Document& machine : machines) {
    const bool is_usable =
        core::text_at(*machine, state_pointer) != "Deleting" && core::at(*machine, "/private/bootError").is_null();
    if (!is_usable || !core::flag_at(*machine, "/private/made")) continue;
    Json change = {{"tags", core::at(*machine, "/tags")}, {"private", {{"model", core::at(*set, "/private/model")}}}};
    change["properties"]["hardwareProfile"]["vmSize"] = core::at(*set, "/sku/name");
    if (!is_flexible(*set)) {
      change["properties"]["networkProfileConfiguration"]["networkInterfaceConfigurations"] =
          core::at(*set, model_interfaces_pointer);
    }
    TRY(write_at_once(subscription, core::text_at(*machine, "/id"), change));
    TRY(apply_extensions(subscription, *set, *machine));
  }
  return {};
}

Answer<Reply> list_machines(Subscription& subscription, const Call& call) {
  if (!call.id.group.empty()) TRY(require(subscription, parse_id(call.id.scope)));
  const Filter filter = TRY(Filter::parse(call.parameter("$filter"), "'virtualmachinescaleset/id'"));
  std::vector<core::Document> machines = subscription.store.below(call.id.scope, machine_type);
  std::erase_if(machines, [&](const core::Document& machine) {
    return !filter.accepts([&](const std::string& /*field*/, const std::string& value) {
      return core::equals_ignoring_case(scale_set_of(*machine), value);
    });
  });
  return list_page(subscription, call, machines);
}

// Of a Flexible set's machines this tells little more than their names.
Answer<Reply> list_instances(Subscription& subscription, const Call& call) {
  const core::Document set = TRY(require(subscription, parse_id(call.id.parent())));
  std::vector<core::Document> machines = machines_of(subscription.store, *set);
  if (!is_flexible(*set)) return list_page(subscription, call, machines);
  for (core::Document& machine : machines) {
    const std::string name = core::text_at(*machine, "/name");
    machine = as_listed({{"id", core::text_at(*set, "/id") + "/virtualMachines/" + name},
                         {"name", name},
                         {"instanceId", name},
                         {"type", instance_type},
                         {"location", set->at("location")}});
  }
  return page_of(subscription, call, machines);
}

Answer<Reply> list_instance_interfaces(Subscription& subscription, const Call& call) {
  const core::Document set = TRY(require(subscription, parse_id(call.id.parent())));
  return list_page(subscription, call, children_of(subscription.store, *set, "virtualMachines/networkInterfaces"));
}

Answer<Reply> delete_instances(Subscription& subscription, const Call& call) {
  const std::vector<core::Document> machines = TRY(chosen_instances(subscription, call));
  for (const core::Document& machine : machines) retire(subscription, *machine);
  const ResourceId id = parse_id(call.id.parent());
  if (const core::Document set = subscription.store.find(id.text); set->contains("sku")) {
    subscription.store.set(id.text, "/sku/capacity", members_of(subscription.store, *set).size());
    touch(subscription.store, id);
  }
  return Reply{.status = 202, .headers = start_operation(subscription, call, "Shrinking")};
}

Answer<Reply> upgrade_instances(Subscription& subscription, const Call& call) {
  const std::vector<core::Document> machines = TRY(chosen_instances(subscription, call));
  TRY(apply_model(subscription, call.id.parent(), machines));
  return Reply{.status = 202, .headers = start_operation(subscription, call, "Upgrading")};
}

}  // namespace azkctl::local::azure
