#include "local/azure/network/balancer.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/network/network.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

// The codes about SKUs and about outbound rules' ports and frontends are Azure's; the others are formed like them:
// https://learn.microsoft.com/azure/load-balancer/load-balancer-common-deployment-errors
// https://github.com/ansible-collections/azure/issues/743, https://github.com/Azure/AzLoadBalancerMigration/issues/10
class BalancerCheck {
 public:
  BalancerCheck(const Store& store, const std::string& id) : store_(store), id_(id), balancer_(store.find(id)) {}

  Answer<> run() const {
    TRY(check_own_references());
    TRY(check_frontends());
    TRY(check_probes());
    TRY(check_rules());
    return check_outbound_rules();
  }

 private:
  std::vector<core::Document> parts(std::string_view collection) const {
    return children_of(store_, *balancer_, collection);
  }

  static std::string key_at(const Json& part, std::string_view pointer) {
    return core::lower(core::text_at(part, pointer));
  }

  Answer<> check_own_references() const {
    for (const auto* collection : {"loadBalancingRules", "inboundNatRules", "inboundNatPools", "outboundRules"}) {
      for (const core::Document& rule : parts(collection)) {
        for (const std::string& reference : references_of(*rule)) {
          const core::Document part = store_.find(reference);
          if (is_within(reference, id_) && !part->is_null() && core::text_at(*part, state_pointer) != "Deleting")
            continue;
          return refuse("InvalidResourceReference",
                        fmt::format("{} refers to {}, which is no part of its load balancer.",
                                    core::text_at(*rule, "/id"), reference));
        }
      }
    }
    return {};
  }

  Answer<> check_frontends() const {
    std::set<bool> kinds;
    for (const core::Document& frontend : parts("frontendIPConfigurations")) {
      const std::string id = core::text_at(*frontend, "/id");
      const std::string address = core::text_at(*frontend, "/properties/publicIPAddress/id");
      const bool internal = !core::at(*frontend, "/properties/subnet").is_null();
      if (internal != address.empty()) {
        return refuse(internal ? "FrontendIPConfigHasBothSubnetAndPublicIP" : "FrontendIPConfigHasNoSubnetOrPublicIP",
                      fmt::format("{} needs either a subnet or a public address.", id));
      }
      kinds.insert(internal);
      if (internal) continue;
      TRY(check_sole_holder(store_, address, id));
      if (core::at(*store_.find(address), "/sku/name") != core::at(*balancer_, "/sku/name")) {
        return refuse("DifferentSkuLoadBalancersAndPublicIPAddressNotAllowed",
                      fmt::format("{} has another SKU than its load balancer.", address));
      }
    }
    if (kinds.size() < 2) return {};
    return refuse("LoadBalancerHasBothPublicAndInternalFrontends", "A load balancer is public or internal, not both.");
  }

  Answer<> check_probes() const {
    for (const core::Document& probe : parts("probes")) {
      const std::string name = core::text_at(*probe, "/name");
      const bool is_tcp = core::text_at(*probe, "/properties/protocol") == "Tcp";
      if (is_tcp != core::text_at(*probe, "/properties/requestPath").empty()) {
        return refuse(is_tcp ? "ProbeRequestPathMustBeNullForTcpProtocol" : "ProbeRequestPathIsRequired",
                      fmt::format("The probe '{}' has a requestPath if, and only if, it speaks HTTP.", name));
      }
      if (const auto port = core::integer_at(*probe, "/properties/port"); port < 1 || port > 65535) {
        return refuse("PortValueIsOutOfRange",
                      fmt::format("The port of the probe '{}' must be from 1 to 65535.", name));
      }
      if (core::integer_at(*probe, "/properties/intervalInSeconds") < 5) {
        return refuse("ProbeIntervalIsOutOfRange", fmt::format("The probe '{}' must wait 5 seconds or more.", name));
      }
    }
    return {};
  }

  Answer<> check_rules() const {
    std::set<std::string> taken;
    for (const core::Document& rule : parts("loadBalancingRules")) {
      const Json& properties = rule->at("properties");
      const auto claim = [&](const char* part, const char* port) {
        return taken
            .insert(fmt::format("{} {} {}", key_at(properties, part), key_at(properties, "/protocol"),
                                core::integer_at(properties, port)))
            .second;
      };
      const std::string name = core::text_at(*rule, "/name");
      if (!claim("/frontendIPConfiguration/id", "/frontendPort")) {
        return refuse("RulesUseSameFrontendPortProtocolAndIPConfig",
                      fmt::format("The rule '{}' has the frontend, protocol and port of another.", name));
      }
      if (properties.contains("backendAddressPool") && !core::flag_at(properties, "/enableFloatingIP") &&
          !claim("/backendAddressPool/id", "/backendPort")) {
        return refuse("RulesUseSameBackendPortProtocolAndPool",
                      fmt::format("The rule '{}' has the pool, protocol and backend port of another.", name));
      }
    }
    return {};
  }

  Answer<> check_outbound_frontend(const std::string& frontend) const {
    if (!core::at(*store_.find(frontend), "/properties/subnet").is_null()) {
      return refuse("OutboundRuleCannotReferencePrivateFrontendIPConfiguration",
                    "An internal load balancer can have no outbound rule.");
    }
    for (const core::Document& rule : parts("loadBalancingRules")) {
      if (key_at(*rule, "/properties/frontendIPConfiguration/id") != frontend ||
          core::flag_at(*rule, "/properties/disableOutboundSnat"))
        continue;
      return refuse("LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferencedByOutboundRule",
                    fmt::format("The rule '{}' shares its frontend with an outbound rule, so it needs "
                                "disableOutboundSnat.",
                                core::text_at(*rule, "/name")));
    }
    return {};
  }

  Answer<> check_outbound_ports(const Json& rule) const {
    constexpr std::int64_t ports_of_an_address = 64000;
    const std::int64_t ports = core::integer_at(rule, "/properties/allocatedOutboundPorts");
    if (ports % 8 != 0) {
      return refuse("SpecifiedAllocatedOutboundPortsForOutboundRuleIsNotAMultipleOfEight",
                    "allocatedOutboundPorts must be a multiple of 8.");
    }
    const auto members = std::ranges::count_if(
        store_.users_of(core::text_at(rule, "/properties/backendAddressPool/id")),
        [](const std::string& user) { return parse_id(user).type.ends_with("/ipConfigurations"); });
    const auto available =
        ports_of_an_address * std::ssize(core::list_at(rule, "/properties/frontendIPConfigurations"));
    if (ports <= available / std::max(members, 1L)) return {};
    return refuse("SpecifiedAllocatedOutboundPortsForOutboundRuleExceedsTotalNumberOfAvailablePorts",
                  fmt::format("{} members cannot each have {} of {} ports.", members, ports, available));
  }

  Answer<> check_outbound_rules() const {
    std::set<std::string> taken;
    for (const core::Document& rule : parts("outboundRules")) {
      TRY(check_outbound_ports(*rule));
      const std::string protocol = core::text_at(*rule, "/properties/protocol");
      for (const Json& reference : core::list_at(*rule, "/properties/frontendIPConfigurations")) {
        const std::string frontend = key_at(reference, "/id");
        TRY(check_outbound_frontend(frontend));
        if ((protocol != "Udp" && !taken.insert(frontend + " Tcp").second) ||
            (protocol != "Tcp" && !taken.insert(frontend + " Udp").second)) {
          return refuse("MoreThanOneOutboundRuleUsingSameFrontendIPConfigurationAndProtocolIsNotSupported",
                        fmt::format("Two outbound rules use {} for one protocol.", frontend));
        }
      }
    }
    return {};
  }

  const Store& store_;
  std::string id_;
  core::Document balancer_;
};

}  // namespace

Answer<> check_balancer(const Subscription& subscription, const std::string& id) {
  return BalancerCheck(subscription.store, id).run();
}

void show_balancer_part(const Subscription& subscription, Json& part) {
  for (const std::string& user : subscription.store.users_of(core::text_at(part, "/id"))) {
    const std::string type = parse_id(user).type;
    const std::string collection = type.substr(type.rfind('/') + 1);
    if (type.starts_with(balancer_type)) part["properties"][collection].push_back({{"id", user}});
    if (collection == "ipConfigurations") part["properties"]["backendIPConfigurations"].push_back({{"id", user}});
  }
}

Answer<> check_pools_joined(const Store& store, const std::vector<std::string>& pools, const std::string& code) {
  std::map<bool, std::string> balancers;  // By whether it is internal.
  for (const std::string& pool : pools) {
    const ResourceId id = parse_id(pool);
    if (!id.is(fmt::format("{}/backendAddressPools", balancer_type))) {
      return refuse("InvalidResourceReference", fmt::format("'{}' is no backend pool.", pool));
    }
    const auto frontends = children_of(store, *store.find(id.root), "frontendIPConfigurations");
    if (frontends.empty()) continue;
    const bool internal = !core::at(*frontends.front(), "/properties/subnet").is_null();
    const std::string& first = balancers.try_emplace(internal, id.root).first->second;
    if (core::equals_ignoring_case(first, id.root)) continue;
    return refuse(code, fmt::format("An interface can be behind only one {} load balancer, and not both {} and {}.",
                                    internal ? "internal" : "public", first, id.root));
  }
  return {};
}

}  // namespace azkctl::local::azure
