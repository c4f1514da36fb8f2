#include "local/azure/compute/availability_set.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/compute/machine_profile.h"
#include "local/azure/draft.h"

namespace azkctl::local::azure {
namespace {

// Compute spells a set's name in its machines, and theirs in the set, in upper case.
std::string with_upper_name(std::string id) {
  const auto name = id.begin() + static_cast<std::ptrdiff_t>(id.rfind('/'));
  std::transform(name, id.end(), name, [](unsigned char c) { return std::toupper(c); });
  return id;
}

std::string zone_total(const Json& set, std::string_view zone) {
  return fmt::format("{}/zones/{}", core::text_at(set, "/id"), zone);
}

Answer<> check_in_availability_set(const Store& store, const Draft& draft, const Json& set) {
  if (core::text_at(set, "/sku/name") != "Aligned") {
    return refuse("OperationNotAllowed", "A machine with managed disks needs an availability set with the SKU Aligned.",
                  409);
  }
  const Json& properties = draft.body.at("properties");
  if (!core::list_at(draft.body, "/zones").empty() || properties.contains("virtualMachineScaleSet") ||
      is_spot(properties)) {
    return refuse("BadRequest", "A machine in an availability set has no zone and no scale set, and is not Spot.");
  }
  if (draft.is_new() && store.total(zone_total(set, "")) >= 200) {
    return refuse("OperationNotAllowed", "An availability set holds 200 machines at most.", 409);
  }
  return {};
}

// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-attach-detach-vm
Answer<> check_attachable(const Draft& draft, const Json& set) {
  if (core::text_at(set, "/properties/orchestrationMode") != "Flexible" ||
      core::at(set, "/properties/singlePlacementGroup") != false) {
    return refuse("BadRequest", "A machine's scale set must be Flexible, and have singlePlacementGroup set to false.");
  }
  const Json& zones = core::list_at(set, "/zones");
  const Json& zone = core::at(draft.body, "/zones/0");
  if (zone.is_null() ? !zones.empty() : !std::ranges::contains(zones, zone)) {
    return refuse("BadRequest", "A machine must lie in one of its scale set's zones, or in none if that has none.");
  }
  if (!draft.is_new() && core::integer_at(set, "/properties/platformFaultDomainCount") > 1) {
    return refuse("VmssDoesNotSupportAttachingExistingVMMultiFD",
                  "Only a scale set of one fault domain takes a machine that exists.");
  }
  if (core::text_at(set, state_pointer) != "Deleting") return {};
  return refuse("OperationNotAllowed", "The machine's scale set is being deleted.", 409);
}

// Null for none.
Answer<core::Document> set_of_machine(const Store& store, const Draft& draft) {
  if (draft.id.is(instance_type)) return store.find(draft.id.root);
  const bool is_classic = draft.body["properties"].contains("availabilitySet");
  const std::string pointer = is_classic ? "/properties/availabilitySet/id" : "/properties/virtualMachineScaleSet/id";
  const std::string id = core::text_at(draft.body, pointer);
  if (id.empty()) return core::Document();
  core::Document set = store.find(id);
  if (core::text_at(*set, "/type") != (is_classic ? availability_set_type : scale_set_type)) {
    return refuse("NotFound", fmt::format("There is no set {}.", id), 404);
  }
  if (!is_within(id, draft.id.scope) || set->at("location") != draft.body.at("location")) {
    return refuse("BadRequest", "A machine and its set must share a resource group and a region.");
  }
  core::put(draft.body, pointer, is_classic ? with_upper_name(set->at("id")) : core::text_at(*set, "/id"));
  if (is_classic) {
    TRY(check_in_availability_set(store, draft, *set));
  } else if (core::at(draft.before, pointer).is_null() && !core::flag_at(draft.body, "/private/made")) {
    TRY(check_attachable(draft, *set));
  }
  return set;
}

}  // namespace

Answer<> shape_availability_set(Subscription& /*subscription*/, const Draft& draft) {
  core::erase(draft.body, state_pointer);
  const std::int64_t most = core::text_at(draft.body, "/sku/name") == "Aligned" ? fault_domains_of(draft.body) : 3;
  put_default(draft.body, "/properties/platformFaultDomainCount", 3);
  const std::int64_t faults = core::integer_at(draft.body, "/properties/platformFaultDomainCount");
  const std::int64_t updates = core::integer_at(draft.body, "/properties/platformUpdateDomainCount");
  if (faults < 1 || faults > most)
    return invalid_parameter(fmt::format("The fault domain count must be from 1 to {} here.", most));
  if (updates < 1 || updates > 20) return invalid_parameter("The update domain count must be from 1 to 20.");
  if (faults == 1 && updates != 1)
    return invalid_parameter("With one fault domain, the update domain count must be 1.");
  return {};
}

void show_availability_set(const Subscription& subscription, Json& set) {
  Json machines = Json::array();
  for (const std::string& user : subscription.store.users_of(core::text_at(set, "/id"))) {
    machines.push_back({{"id", with_upper_name(user)}});
  }
  set["properties"]["virtualMachines"] = std::move(machines);
}

Answer<core::Document> place_machine(const Store& store, const Draft& draft) {
  if (core::list_at(draft.body, "/zones").size() > 1) {
    return refuse("ResourceCannotHaveMultipleZonesSpecified", "A machine lies in one zone, or in none.");
  }
  const core::Document set = TRY(set_of_machine(store, draft));
  const std::int64_t domains = core::integer_at(*set, "/properties/platformFaultDomainCount");
  const Json& given = core::at(draft.body, "/properties/platformFaultDomain");
  if (!given.is_null() &&
      (core::text_at(*set, "/type") != scale_set_type || !given.is_number_integer() || given < 0 || given >= domains)) {
    return invalid_parameter("platformFaultDomain must be one of the fault domains of the machine's scale set.");
  }
  if (set->is_null()) return Json::object();

  const std::string zone = zone_total(*set, core::text_at(draft.body, "/zones/0"));
  const auto in_domain = [&](std::int64_t domain) { return fmt::format("{}/{}", zone, domain); };
  std::int64_t emptiest = 0;
  for (std::int64_t domain = 1; domain < domains; ++domain) {
    if (store.total(in_domain(domain)) < store.total(in_domain(emptiest))) emptiest = domain;
  }
  put_default(draft.body, "/private/faultDomain", core::integer_at(given, "", emptiest));
  const std::int64_t updates = std::max(core::integer_at(*set, "/properties/platformUpdateDomainCount", 5), 1L);
  put_default(draft.body, "/private/updateDomain", store.total(zone) % updates);
  return Json{{zone, 1}, {in_domain(core::integer_at(draft.body, "/private/faultDomain")), 1}};
}

Json emptiest_zone(const Store& store, const Json& set) {
  const Json& zones = core::list_at(set, "/zones");
  const auto machines_in = [&](const Json& zone) { return store.total(zone_total(set, core::text_at(zone, ""))); };
  return zones.empty() ? Json() : *std::ranges::min_element(zones, {}, machines_in);
}

std::int64_t fault_domains_of(const Json& resource) {
  return core::parse_integer(find_region(core::text_at(resource, "/location"))->fault_domains).value_or(3);
}

}  // namespace azkctl::local::azure
