#include "local/kubernetes/load_balancers.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_access.h"
#include "local/azure/aks/node_group.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

// A Service's place on the public or the internal load balancer.
struct Frontend {
  Frontend(const Site& site, const Json& service, bool inside) : internal(inside), name(frontend_name(service)) {
    const std::string network = azure::node_group_of(*site.cluster) + "/providers/Microsoft.Network";
    balancer = network + (internal ? "/loadBalancers/kubernetes-internal" : "/loadBalancers/kubernetes");
    id = balancer + "/frontendIPConfigurations/" + name;
    address_id = network + "/publicIPAddresses/kubernetes-" + name;
  }

  bool internal;
  std::string name;
  std::string balancer;
  std::string id;
  std::string address_id;
};

Result<core::Document> get_or_make(const Site& site, const std::string& id, const Json& body) {
  const core::Document present = site.cloud.get(id);
  return present->is_null() ? site.cloud.put(id, body) : present;
}

// The cluster's identity joins the subnet, so on a user's network it needs a role there.
// https://learn.microsoft.com/azure/aks/internal-lb#use-private-networks
Result<> check_may_join(const Site& site, const std::string& subnet) {
  const std::string principal = azure::cluster_principal(*site.cluster);
  constexpr auto action = "Microsoft.Network/virtualNetworks/subnets/join/action";
  if (principal.empty() || site.cloud.permits(principal, action, subnet)) return {};
  return fail(fmt::format("no role of the cluster's identity allows {} on {}", action, subnet));
}

Result<core::Document> make_address(const Site& site, const std::string& id, const Json& service, Json body) {
  constexpr auto label_pointer = "/properties/dnsSettings/domainNameLabel";
  const std::string label =
      core::text_at(service, "/metadata/annotations/service.beta.kubernetes.io~1azure-dns-label-name");
  core::Document present = site.cloud.get(id);
  if (!present->is_null() && core::text_at(*present, label_pointer) == label) return present;
  if (!label.empty()) core::put(body, label_pointer, label);
  return site.cloud.put(id, body);
}

// Returns its address.
Result<std::string> make_frontend(const Site& site, const Frontend& frontend, const Json& service) {
  const std::string subnet =
      azure::subnet_id_of(*site.cluster, core::at(*site.cluster, "/properties/agentPoolProfiles/0"));
  if (frontend.internal) TRY(check_may_join(site, subnet));
  TRY(get_or_make(site, frontend.balancer, site.new_resource(Json::object())));
  if (frontend.internal) {
    Json properties{{"subnet", {{"id", subnet}}}};
    const Json& asked = core::at(service, "/metadata/annotations/service.beta.kubernetes.io~1azure-load-balancer-ipv4");
    if (!asked.is_null()) properties.update({{"privateIPAllocationMethod", "Static"}, {"privateIPAddress", asked}});
    const core::Document made = TRY(get_or_make(site, frontend.id, {{"properties", properties}}));
    return core::text_at(*made, "/properties/privateIPAddress");
  }
  const Json tags = address_tags("kubernetes", service);
  const core::Document address = TRY(make_address(site, frontend.address_id, service, site.new_resource(tags)));
  TRY(get_or_make(site, frontend.id, {{"properties", {{"publicIPAddress", {{"id", frontend.address_id}}}}}}));
  return core::text_at(*address, "/properties/ipAddress");
}

Result<> set_rules(const Site& site, const Frontend& frontend, const Json& ports) {
  std::set<std::string> wanted;
  for (const Json& port : ports) {
    const std::string protocol = core::text_at(port, "/protocol");
    const std::string name = fmt::format("{}-{}-{}", frontend.name, protocol, core::integer_at(port, "/port"));
    const Json properties = {{"frontendIPConfiguration", {{"id", frontend.id}}},
                             {"protocol", protocol == "UDP" ? "Udp" : "Tcp"},
                             {"frontendPort", port.at("port")},
                             {"backendPort", port.at("port")},
                             {"enableFloatingIP", true}};
    TRY(get_or_make(site, frontend.balancer + "/loadBalancingRules/" + name, {{"properties", properties}}));
    wanted.insert(name);
  }
  const core::Document balancer = site.cloud.get(frontend.balancer);
  for (const Json& rule : core::list_at(*balancer, "/properties/loadBalancingRules")) {
    const std::string name = core::text_at(rule, "/name");
    if (name.starts_with(frontend.name) && !wanted.contains(name)) TRY(site.cloud.remove(core::text_at(rule, "/id")));
  }
  return {};
}

// A load balancer goes with its last frontend.
Result<> remove_frontend(const Site& site, const Frontend& frontend) {
  TRY(set_rules(site, frontend, Json::array()));
  TRY(site.cloud.remove(frontend.id));
  if (!frontend.internal) TRY(site.cloud.remove(frontend.address_id));
  const bool is_bare =
      core::list_at(*site.cloud.get(frontend.balancer), "/properties/frontendIPConfigurations").empty();
  return is_bare ? site.cloud.remove(frontend.balancer) : Result<>();
}

}  // namespace

bool wants_balancer(const Json& service) {
  return core::text_at(service, "/spec/type") == "LoadBalancer" &&
         core::at(service, "/spec/loadBalancerClass").is_null() && !is_being_deleted(service);
}

std::string balancer_annotation(const Json& service, std::string_view name) {
  return core::text_at(service,
                       fmt::format("/metadata/annotations/service.beta.kubernetes.io~1azure-load-balancer-{}", name));
}

bool is_internal(const Json& service) { return balancer_annotation(service, "internal") == "true"; }

Json address_tags(const std::string& cluster_name, const Json& service) {
  return {{"k8s-azure-cluster-name", cluster_name},
          {"k8s-azure-service",
           core::text_at(service, "/metadata/namespace") + "/" + core::text_at(service, "/metadata/name")}};
}

std::string frontend_name(const Json& service) {
  std::string name = "a" + core::text_at(service, "/metadata/uid");
  std::erase(name, '-');
  return name.substr(0, 32);
}

Result<> show_address(const kube::Client& api, const Json& service, const std::string& address) {
  if (core::text_at(service, "/status/loadBalancer/ingress/0/ip") == address) return {};
  TRY(api.merge_patch(path_of("services", service) + "/status",
                      {{"status", {{"loadBalancer", {{"ingress", Json::array({{{"ip", address}}})}}}}}}));
  return {};
}

Result<> balance_service(Site& site, const Json& service) {
  const std::string path = path_of("services", service);
  const bool wanted = wants_balancer(service);
  if (!has_finalizer(service, balancer_finalizer))
    return set_finalizer(site.api, path, service, balancer_finalizer, wanted);

  const bool internal = is_internal(service);
  const Frontend frontend(site, service, internal);
  TRY(remove_frontend(site, Frontend(site, service, !internal)));
  if (!wanted) {
    TRY(remove_frontend(site, frontend));
    return set_finalizer(site.api, path, service, balancer_finalizer, false);
  }
  const Result<std::string> address = make_frontend(site, frontend, service);
  if (!address) {
    const Error& error = address.error();
    warn(site.api, site.clock, service, "SyncLoadBalancerFailed",
         error.code.empty() ? error.message : error.code + ": " + error.message);
    return std::unexpected(error);
  }
  TRY(set_rules(site, frontend, core::list_at(service, "/spec/ports")));
  return show_address(site.api, service, *address);
}

}  // namespace azkctl::local::kubernetes
