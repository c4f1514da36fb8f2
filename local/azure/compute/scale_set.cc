#include "local/azure/compute/scale_set.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/availability_set.h"
#include "local/azure/compute/instances.h"
#include "local/azure/compute/machine_profile.h"
#include "local/azure/compute/quota.h"
#include "local/azure/compute/scripts.h"
#include "local/azure/draft.h"
#include "local/azure/network/balancer.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto model_extensions_pointer = "/properties/virtualMachineProfile/extensionProfile/extensions";

// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
Answer<> shape_flexible(const Draft& draft) {
  Json& properties = draft.body["properties"];
  if (!properties.contains("platformFaultDomainCount"))
    return invalid_parameter("Required parameter 'platformFaultDomainCount' is missing.");
  if (core::flag_at(properties, "/overprovision"))
    return invalid_parameter("A Flexible scale set does not overprovision.");
  if (core::text_at(draft.body, "/identity/type").contains("SystemAssigned")) {
    return invalid_parameter("A Flexible scale set takes only user-assigned identities.");
  }
  put_default(properties, "/constrainedMaximumCapacity", false);
  if (!properties.contains("virtualMachineProfile")) return {};
  put_default(properties, "/singlePlacementGroup", false);
  if (core::text_at(properties, "/virtualMachineProfile/networkProfile/networkApiVersion").empty()) {
    return invalid_parameter("Required parameter 'networkProfile.networkApiVersion' is missing.");
  }
  return {};
}

Answer<> shape_uniform(const Draft& draft) {
  Json& properties = draft.body["properties"];
  if (!properties.contains("virtualMachineProfile"))
    return invalid_parameter("Required parameter 'virtualMachineProfile' is missing.");
  const bool zonal = !core::list_at(draft.body, "/zones").empty();
  put_default(properties, "/overprovision", true);
  put_default(properties, "/doNotRunExtensionsOnOverprovisionedVMs", false);
  put_default(properties, "/singlePlacementGroup", !zonal);
  put_default(properties, "/platformFaultDomainCount", zonal ? 1 : 5);
  if (!core::at(properties, "/upgradePolicy/automaticOSUpgradePolicy").is_null()) {
    put_default(properties, "/upgradePolicy/automaticOSUpgradePolicy/useRollingUpgradePolicy", false);
  }
  if (core::at(properties, "/virtualMachineProfile/networkProfile/networkApiVersion").is_null()) return {};
  return invalid_parameter("networkApiVersion is only for a Flexible scale set.");
}

// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-manage-fault-domains
Answer<> check_spread(const Draft& draft) {
  const Json& zones = core::list_at(draft.body, "/zones");
  TRY(check_region_has_zones(draft.body));
  for (const Json& zone : core::list_at(draft.before, "/zones")) {
    if (!std::ranges::contains(zones, zone))
      return refuse("PropertyChangeNotAllowed", "A scale set cannot give up a zone.", 409);
  }
  const std::int64_t count = core::integer_at(draft.body, "/properties/platformFaultDomainCount");
  const bool flexible = is_flexible(draft.body);
  const std::int64_t most = !zones.empty() ? 1 : flexible ? fault_domains_of(draft.body) : 5;
  if ((count >= 1 && count <= most) || (count == 5 && !flexible)) return {};
  return invalid_parameter(fmt::format("platformFaultDomainCount must be from 1 to {} here.", most));
}

Answer<> shape_model_interface(const Store& store, Json& interface, const Size& size, bool flexible) {
  if (const std::string name = core::text_at(interface, "/name"); name.empty() || name.contains('/')) {
    return invalid_parameter("Each network interface configuration needs a name.");
  }
  Json& properties = interface["properties"];
  for (const auto* flag : {"/enableAcceleratedNetworking", "/enableIPForwarding", "/disableTcpStateTracking"}) {
    put_default(properties, flag, false);
  }
  put_default(properties, "/dnsSettings/dnsServers", Json::array());
  if (flexible) put_default(properties, "/deleteOption", "Delete");
  TRY(check_accelerated_networking(interface, size));
  if (core::list_at(properties, "/ipConfigurations").empty()) return invalid_parameter("ipConfigurations is missing.");
  std::vector<std::string> pools;
  for (Json& configuration : properties["ipConfigurations"]) {
    put_default(configuration, "/properties/privateIPAddressVersion", "IPv4");
    if (core::text_at(configuration, "/properties/subnet/id").empty())
      return invalid_parameter("An IP configuration needs a subnet.");
    if (configuration["properties"].contains("publicIPAddressConfiguration")) {
      return invalid_parameter("The local cloud gives a scale set's instances no public addresses.");
    }
    for (const Json& pool : core::list_at(configuration, "/properties/loadBalancerBackendAddressPools")) {
      pools.push_back(core::text_at(pool, "/id"));
    }
  }
  return check_pools_joined(store, pools, "VMScaleSetCannotUseMultipleLoadBalancersOfSameType");
}

Answer<> check_capacity(const Subscription& subscription, const Draft& draft, const Size& size) {
  const std::int64_t capacity = core::integer_at(draft.body, "/sku/capacity", -1);
  const std::int64_t most = core::flag_at(draft.body, "/properties/singlePlacementGroup") ? 100 : 1000;
  if (capacity < 0 || capacity > most)
    return invalid_parameter(fmt::format("sku.capacity must be from 0 to {}.", most));
  const std::string location = core::text_at(draft.body, "/location");
  const std::int64_t more = capacity - core::integer_at(draft.before, "/sku/capacity");
  return check_machine_quota(subscription, location, nullptr,
                             quota_counts(size, location, is_spot(core::at(draft.body, model_pointer)), more));
}

Answer<> shape_model(const Subscription& subscription, const Draft& draft) {
  put_default(draft.body, "/sku/tier", "Standard");
  put_default(draft.body, "/sku/capacity", 0);
  put_default(draft.body, "/properties/upgradePolicy/mode", "Manual");
  const Size& size = *TRY(offered_size(core::text_at(draft.body, "/sku/name"), draft.body));
  TRY(check_capacity(subscription, draft, size));
  TRY(check_custom_data(written_at(draft.body, "/properties/virtualMachineProfile/osProfile/customData")));

  core::erase(draft.body, model_extensions_pointer);  // They are resources of their own.
  Json& model = draft.body["properties"]["virtualMachineProfile"];
  if (core::at(model, "/extensionProfile").empty()) model.erase("extensionProfile");
  put_default(model, "/timeCreated", timestamp(subscription.now));
  if (core::text_at(model, "/osProfile/computerNamePrefix").empty())
    return invalid_parameter("computerNamePrefix is missing.");
  const bool flexible = is_flexible(draft.body);
  const bool has_password =
      !draft.is_new() || !core::text_at(core::at(draft.request, model_pointer), "/osProfile/adminPassword").empty();
  TRY(shape_profile(model, size, flexible ? ProfileOf::Flexible : ProfileOf::Uniform, has_password));
  if (core::list_at(model, "/networkProfile/networkInterfaceConfigurations").empty()) {
    return invalid_parameter("networkInterfaceConfigurations is missing.");
  }
  for (Json& interface : model["networkProfile"]["networkInterfaceConfigurations"]) {
    TRY(shape_model_interface(subscription.store, interface, size, flexible));
  }
  return {};
}

// A list of extensions replaces the model's. A request that has none leaves them be.
Answer<> write_model_extensions(Subscription& subscription, const Draft& draft) {
  const Json& listed = core::at(draft.request, model_extensions_pointer);
  if (!listed.is_array()) return {};
  for (const core::Document& old : children_of(subscription.store, draft.body, "extensions")) {
    const auto is_it = [&](const Json& item) {
      return core::equals_ignoring_case(core::text_at(item, "/name"), core::text_at(*old, "/name"));
    };
    if (std::ranges::none_of(listed, is_it)) subscription.store.erase(core::text_at(*old, "/id"));
  }
  for (const Json& extension : listed) {
    const std::string name = core::text_at(extension, "/name");
    if (name.empty() || name.contains('/')) return invalid_parameter("Each extension needs a name.");
    TRY(write_at_once(subscription, draft.id.text + "/extensions/" + name,
                      {{"properties", core::at(extension, "/properties")}}));
  }
  return {};
}

// Notes which model the set has now. Unless its policy is Manual, its instances get that at once.
Answer<> adopt_model(Subscription& subscription, const std::string& id) {
  const core::Document set = subscription.store.find(id);
  Json parts =
      Json::array({core::at(*set, model_pointer), core::at(*set, "/sku/name"), core::at(*set, "/private/written")});
  for (const core::Document& extension : children_of(subscription.store, *set, "extensions")) {
    parts.push_back(core::text_at(*extension, "/name") + script_digest(*extension));
  }
  const std::string digest = pki::hex(pki::sha256(core::dump(parts)));
  if (digest == core::text_at(*set, "/private/model")) return {};
  subscription.store.set(id, "/private/model", digest);
  if (core::text_at(*set, "/properties/upgradePolicy/mode") == "Manual") return {};
  return apply_model(subscription, id, members_of(subscription.store, *set));
}

}  // namespace

Answer<> shape_scale_set(Subscription& subscription, const Draft& draft) {
  if (is_in_node_group(subscription.store, draft.id)) {
    put_default(draft.body, "/sku/tier", "Standard");
    put_default(draft.body, "/properties/upgradePolicy/mode", "Manual");
    return {};
  }
  put_default(draft.body, "/properties/uniqueId", pki::random_uuid());
  put_default(draft.body, "/properties/timeCreated", timestamp(subscription.now));
  TRY(is_flexible(draft.body) ? shape_flexible(draft) : shape_uniform(draft));
  TRY(check_spread(draft));
  TRY(shape_assigned_identities(subscription, draft));
  if (!core::at(draft.body, model_pointer).is_null()) return shape_model(subscription, draft);
  return draft.body.contains("sku") ? invalid_parameter("A scale set has a sku only with a virtualMachineProfile.")
                                    : Answer<>();
}

Answer<> realize_scale_set(Subscription& subscription, const Draft& draft) {
  const Json& model = core::at(draft.body, model_pointer);
  if (model.is_null() || is_in_node_group(subscription.store, draft.id)) return {};
  TRY(check_references(subscription.store, draft.id, {{"properties", model.at("networkProfile")}}));
  TRY(write_model_extensions(subscription, draft));
  TRY(adopt_model(subscription, draft.id.text));
  return scale_to_capacity(subscription, draft.id.text);
}

void release_scale_set(Subscription& subscription, const Json& set) {
  for (const std::string& user : subscription.store.users_of(core::text_at(set, "/id"))) {
    if (const ResourceId id = parse_id(user); id.is(machine_type)) discard(subscription, id);
  }
}

void show_scale_set(const Subscription& subscription, Json& set) {
  Json extensions = Json::array();
  for (const core::Document& extension : children_of(subscription.store, set, "extensions")) {
    extensions.push_back({{"name", extension->at("name")}, {"properties", extension->at("properties")}});
    core::erase(extensions.back(), state_pointer);
  }
  if (!extensions.empty()) core::put(set, model_extensions_pointer, std::move(extensions));
}

Answer<> realize_model_extension(Subscription& subscription, const Draft& draft) {
  if (core::at(*subscription.store.find(draft.id.root), model_pointer).is_null()) {
    return refuse("OperationNotAllowed", "A scale set without a virtualMachineProfile takes no extensions.", 409);
  }
  touch(subscription.store, parse_id(draft.id.root));
  return adopt_model(subscription, draft.id.root);
}

void release_model_extension(Subscription& subscription, const Json& extension) {
  const ResourceId set = parse_id(parse_id(core::text_at(extension, "/id")).root);
  touch(subscription.store, set);
  std::ignore = adopt_model(subscription, set.text);  // An instance that cannot take the model shows that it lags.
}

bool is_flexible(const Json& set) { return core::text_at(set, "/properties/orchestrationMode") == "Flexible"; }

}  // namespace azkctl::local::azure
