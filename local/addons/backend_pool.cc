#include "local/addons/backend_pool.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"
#include "local/azure/types.h"

namespace azkctl::local::addons {
namespace {

// The pointer to the properties of the primary item of a list.
std::string primary_of(const Json& holder, const std::string& list) {
  const Json& items = core::list_at(holder, list);
  const auto found =
      std::ranges::find_if(items, [](const Json& item) { return core::flag_at(item, "/properties/primary"); });
  return fmt::format("{}/{}/properties", list, found == items.end() ? 0 : found - items.begin());
}

// `holder` is a network interface, a Uniform instance or a scale set.
std::string interface_pointer(const Json& holder) {
  const azure::ResourceId id = azure::parse_id(core::text_at(holder, "/id"));
  if (id.is(azure::interface_type)) return "/properties";
  const std::string profile =
      id.is(azure::instance_type) ? "networkProfileConfiguration" : "virtualMachineProfile/networkProfile";
  return primary_of(holder, "/properties/" + profile + "/networkInterfaceConfigurations");
}

// The public and the internal load balancer count as one.
std::string balancer_family(const std::string& pool) {
  std::string name = core::lower(azure::parse_id(azure::parse_id(pool).parent()).name);
  constexpr std::string_view suffix = "-internal";
  if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  return name;
}

// Resource Manager also checks what a write refers to.
Result<> check_may_link(const Caller& caller, const Json& interface, const Json& address) {
  TRY(caller.check_may("join/action", core::text_at(address, "/subnet/id")));
  for (const Json& pool : core::list_at(address, "/loadBalancerBackendAddressPools"))
    TRY(caller.check_may("join/action", core::text_at(pool, "/id")));
  const std::string security_group = core::text_at(interface, "/networkSecurityGroup/id");
  return security_group.empty() ? Result<>() : caller.check_may("join/action", security_group);
}

// What the real controller writes. For a scale set or an instance that is little more than its network, and no tags.
Json as_written(const Json& holder) {
  if (azure::parse_id(core::text_at(holder, "/id")).is(azure::interface_type)) return holder;
  Json body{{"location", core::at(holder, "/location")}};
  for (const char* part : {"/properties/virtualMachineProfile/networkProfile", "/properties/hardwareProfile",
                           "/properties/networkProfileConfiguration"}) {
    if (!core::at(holder, part).is_null()) core::put(body, part, core::at(holder, part));
  }
  return body;
}

Result<> set_membership(const Caller& caller, Json holder, const std::string& pool, bool wanted) {
  const std::string interface = interface_pointer(holder);
  const std::string address = primary_of(holder, interface + "/ipConfigurations");
  if (!core::at(holder, address).is_object()) return {};  // A Flex scale set need have no model.

  Json pools = core::list_at(holder, address + "/loadBalancerBackendAddressPools");
  const auto is_ours = [&](const Json& each) { return core::equals_ignoring_case(core::text_at(each, "/id"), pool); };
  const auto is_foreign = [&](const Json& each) {
    return balancer_family(core::text_at(each, "/id")) != balancer_family(pool);
  };
  if (std::ranges::any_of(pools, is_ours) == wanted) return {};
  // The real controller only logs that it skips the members of another load balancer.
  if (wanted && std::ranges::any_of(pools, is_foreign)) return {};
  std::erase_if(pools.get_ref<Json::array_t&>(), is_ours);
  if (wanted) pools.push_back({{"id", pool}});
  holder[Json::json_pointer(address)]["loadBalancerBackendAddressPools"] = pools;

  TRY(check_may_link(caller, core::at(holder, interface), core::at(holder, address)));
  TRY(caller.put(core::text_at(holder, "/id"), as_written(holder)));
  return {};
}

Result<> place_backend(const Caller& caller, const Backend& backend, const std::string& pool) {
  const azure::Machine& machine = backend.machine;
  core::Document holder = TRY(caller.get(machine.id));
  if (compute_of(machine) != Compute::Uniform) holder = TRY(caller.get(machine.nic));
  TRY(set_membership(caller, *holder, pool, !backend.excluded));
  if (backend.excluded || machine.scale_set.empty()) return {};
  return set_membership(caller, *TRY(caller.get(machine.scale_set)), pool, true);
}

}  // namespace

Result<> fill_pool(const Caller& caller, const CloudConfig& config, const std::string& pool,
                   std::span<const Backend> backends) {
  Result<> outcome;
  for (const Backend& backend : backends) {
    Result<> placed = check_finds(config, backend.machine);
    // The real code for Flex passes over what it cannot find. The others fail.
    if (!placed && (backend.excluded || config.vm_type == "vmssflex")) continue;
    if (placed) placed = place_backend(caller, backend, pool);
    if (outcome) outcome = placed;
  }
  return outcome;
}

Result<> empty_pool(const Caller& caller, const CloudConfig& config, const std::string& pool) {
  for (const std::string type : {azure::scale_set_type, azure::instance_type, azure::interface_type}) {
    for (const core::Document& holder : TRY(caller.list(type, config.group)))
      TRY(set_membership(caller, *holder, pool, false));
  }
  return {};
}

}  // namespace azkctl::local::addons
