#include "local/addons/balancer.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/addons/service_rules.h"
#include "local/azure/catalog.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/load_balancers.h"

namespace azkctl::local::addons {
namespace {

constexpr auto frontends_pointer = "/properties/frontendIPConfigurations";

// The ids of a Service's place on the public or the internal load balancer.
struct ServiceIds {
  ServiceIds(const Provider& provider, const Json& service, bool internal) {
    const std::string network = provider.config.group + "/providers/Microsoft.Network";
    const std::string name = kubernetes::frontend_name(service);
    const std::string& written = provider.config.balancer_name;
    balancer = fmt::format("{}/loadBalancers/{}{}", network, written.empty() ? provider.cluster_name : written,
                           internal ? "-internal" : "");
    const std::string subnet = internal ? kubernetes::balancer_annotation(service, "internal-subnet") : "";
    frontend = fmt::format("{}/frontendIPConfigurations/{}{}{}", balancer, name, subnet.empty() ? "" : "-", subnet);
    pool = balancer + "/backendAddressPools/" + provider.cluster_name;
    address = fmt::format("{}/publicIPAddresses/{}-{}", network, provider.cluster_name, name);
  }

  std::string balancer;
  std::string frontend;
  std::string pool;
  std::string address;
};

// The first item whose name starts so, or null.
const Json& item_named(const Json& resource, std::string_view list, std::string_view start) {
  static const Json none;
  for (const Json& item : core::list_at(resource, list)) {
    if (core::text_at(item, "/name").starts_with(start)) return item;
  }
  return none;
}

// Each resource that the controller writes gets azure.json's tags, whoever made that resource.
Result<core::Document> put_tagged(const Provider& provider, const std::string& id, Json body) {
  if (!body.contains("location"))
    body.update({{"location", provider.config.location}, {"sku", {{"name", "Standard"}}}});
  for (const auto& [key, value] : provider.config.tags) body["tags"][key] = value;
  return provider.caller.put(id, body);
}

std::string asked_address(const Json& service) {
  const std::string annotated = kubernetes::balancer_annotation(service, "ipv4");
  return annotated.empty() ? core::text_at(service, "/spec/loadBalancerIP") : annotated;
}

Result<std::string> ensure_public_address(const Provider& provider, const ServiceIds& ids, const Json& service) {
  const std::string asked = asked_address(service);
  for (const core::Document& each :
       TRY(provider.caller.list("Microsoft.Network/publicIPAddresses", provider.config.group))) {
    std::string id = core::text_at(*each, "/id");
    if (asked.empty() ? core::equals_ignoring_case(id, ids.address)
                      : core::text_at(*each, "/properties/ipAddress") == asked)
      return id;
  }
  if (!asked.empty()) return fail(fmt::format("no public address in {} is {}", provider.config.group, asked));

  Json address = {{"properties", {{"publicIPAllocationMethod", "Static"}, {"publicIPAddressVersion", "IPv4"}}}};
  address["tags"] = kubernetes::address_tags(provider.cluster_name, service);
  const azure::Region* region = azure::find_region(provider.config.location);
  for (const char zone : region == nullptr ? "" : region->zones) {
    if (zone >= '1' && zone <= '9') address["zones"].push_back(std::string(1, zone));
  }
  TRY(put_tagged(provider, ids.address, address));
  return ids.address;
}

// Returns its properties. A dynamic private address is kept.
Result<Json> frontend_for(const Provider& provider, const ServiceIds& ids, const Json& service, const Json& before) {
  if (!kubernetes::is_internal(service)) {
    const std::string address = TRY(ensure_public_address(provider, ids, service));
    TRY(provider.caller.check_may("join/action", address));
    return Json{{"publicIPAddress", {{"id", address}}}};
  }
  const std::string annotated = kubernetes::balancer_annotation(service, "internal-subnet");
  const std::string subnet =
      provider.config.network + "/subnets/" + (annotated.empty() ? provider.config.subnet_name : annotated);
  TRY(provider.caller.get(subnet));
  TRY(provider.caller.check_may("join/action", subnet));
  const std::string asked = asked_address(service);
  if (asked.empty() && core::equals_ignoring_case(core::text_at(before, "/properties/subnet/id"), subnet))
    return core::at(before, "/properties");
  Json properties = {{"subnet", {{"id", subnet}}}, {"privateIPAllocationMethod", asked.empty() ? "Dynamic" : "Static"}};
  if (!asked.empty()) properties["privateIPAddress"] = asked;
  return properties;
}

// Empty if the Service has no frontend there.
Result<std::string> address_on(const Provider& provider, const Json& balancer, const Json& service) {
  const Json& frontend = item_named(balancer, frontends_pointer, kubernetes::frontend_name(service));
  const std::string public_address = core::text_at(frontend, "/properties/publicIPAddress/id");
  if (public_address.empty()) return core::text_at(frontend, "/properties/privateIPAddress");
  return core::text_at(*TRY(provider.caller.get(public_address)), "/properties/ipAddress");
}

// Closes the address that the Service had, and opens the one that it has. Either may be empty.
Result<> move_security_rules(const Provider& provider, const Json& service, const std::string& from,
                             const std::string& to) {
  const core::Document before = TRY(provider.caller.get(provider.config.security_group));
  Json group = *before;
  close_address(group, from);
  if (!to.empty()) open_address(group, service, to);
  for (const auto& [key, value] : provider.config.tags) group["tags"][key] = value;
  if (group != *before) TRY(provider.caller.put(provider.config.security_group, group));
  return {};
}

Result<> leave_balancer(const Provider& provider, const Json& service, bool internal) {
  const ServiceIds ids(provider, service, internal);
  Json balancer = *TRY(provider.caller.find(ids.balancer));
  if (const std::string address = TRY(address_on(provider, balancer, service)); !address.empty()) {
    TRY(move_security_rules(provider, service, address, ""));
    remove_service(balancer, service);
    if (core::list_at(balancer, frontends_pointer).empty()) {
      for (const Json& pool : core::list_at(balancer, "/properties/backendAddressPools"))
        TRY(empty_pool(provider.caller, provider.config, core::text_at(pool, "/id")));
      TRY(provider.caller.remove(ids.balancer));
    } else {
      TRY(put_tagged(provider, ids.balancer, balancer));
    }
  }
  if (internal || TRY(provider.caller.find(ids.address))->is_null()) return {};
  return provider.caller.remove(ids.address);
}

}  // namespace

Result<std::string> ensure_balancer(const Provider& provider, const Json& service, std::span<const Backend> backends) {
  TRY(leave_balancer(provider, service, !kubernetes::is_internal(service)));
  const ServiceIds ids(provider, service, kubernetes::is_internal(service));
  Json balancer = *TRY(provider.caller.find(ids.balancer));
  const std::string old_address = TRY(address_on(provider, balancer, service));
  const Json frontend = TRY(frontend_for(provider, ids, service,
                                         item_named(balancer, frontends_pointer, kubernetes::frontend_name(service))));

  remove_service(balancer, service);
  Json& properties = balancer["properties"];
  properties["frontendIPConfigurations"].push_back(
      {{"name", azure::parse_id(ids.frontend).name}, {"properties", frontend}});
  if (std::ranges::none_of(core::list_at(properties, "/backendAddressPools"), [&](const Json& pool) {
        return core::equals_ignoring_case(core::text_at(pool, "/name"), provider.cluster_name);
      })) {
    properties["backendAddressPools"].push_back({{"name", provider.cluster_name}});
  }
  set_balancing_rules(balancer, service, ids.frontend, ids.pool, provider.config.disables_outbound_snat);
  TRY(put_tagged(provider, ids.balancer, balancer));
  TRY(fill_pool(provider.caller, provider.config, ids.pool, backends));

  const core::Document written = TRY(provider.caller.get(ids.balancer));
  std::string address = TRY(address_on(provider, *written, service));
  TRY(move_security_rules(provider, service, old_address, address));
  return address;
}

Result<> delete_balancer(const Provider& provider, const Json& service) {
  TRY(leave_balancer(provider, service, true));
  return leave_balancer(provider, service, false);
}

}  // namespace azkctl::local::addons
