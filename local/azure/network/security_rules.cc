#include "local/azure/network/security_rules.h"

#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/network/network.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

bool is_port_range(std::string_view text) {
  const auto ends = core::split(text, '-');
  const auto low = core::parse_integer(ends.front());
  const auto high = core::parse_integer(ends.back());
  return text == "*" || (ends.size() <= 2 && low && high && *low <= *high && *high <= 65535);
}

// Only the single form takes a star or a service tag. IPv6 is stored unjudged.
bool is_address_prefix(std::string_view text, bool alone) {
  if (text.contains(':') || (alone && (text == "*" || (!text.empty() && text.front() >= 'A')))) return true;
  return parse_address_or_range(text).has_value();
}

// A rule gives each of its four ranges either as one value or as a list.
Answer<> check_rule_range(const Json& rule, const std::string& side, bool of_ports) {
  const std::string field = side + (of_ports ? "PortRange" : "AddressPrefix");
  const std::string one = core::text_at(rule, "/properties/" + field);
  Json all = core::list_at(rule, "/properties/" + field + (of_ports ? "s" : "es"));
  const std::string name = core::text_at(rule, "/name");
  if (!of_ports && !core::list_at(rule, "/properties/" + side + "ApplicationSecurityGroups").empty()) return {};
  if (one.empty() == all.empty()) {
    return refuse(one.empty() ? "SecurityRuleParametersMissing" : "SecurityRuleParameterContainsUnsupportedValue",
                  fmt::format("The rule '{}' needs either {} or a list of them.", name, field));
  }
  if (!one.empty()) all.push_back(one);
  for (const Json& item : all) {
    const std::string text = core::text_at(item, "");
    if (of_ports ? is_port_range(text) : is_address_prefix(text, !one.empty())) continue;
    return refuse(of_ports ? "SecurityRuleInvalidPortRange" : "SecurityRuleInvalidAddressPrefix",
                  fmt::format("In the rule '{}', '{}' is no {}.", name, text, field));
  }
  return {};
}

}  // namespace

Answer<> check_security_rules(const Subscription& subscription, const std::string& id) {
  std::map<std::pair<std::string, std::int64_t>, std::string> names;  // By direction and priority.
  for (const core::Document& rule : children_of(subscription.store, *subscription.store.find(id), "securityRules")) {
    const std::string name = core::text_at(*rule, "/name");
    const std::int64_t priority = core::integer_at(*rule, "/properties/priority");
    if (priority < 100 || priority > 4096) {
      return refuse("SecurityRuleInvalidPriority", fmt::format("The priority of '{}' must be from 100 to 4096.", name));
    }
    const auto [other, is_free] = names.try_emplace({core::text_at(*rule, "/properties/direction"), priority}, name);
    if (!is_free) {
      return refuse("SecurityRuleConflict",
                    fmt::format("The rules '{}' and '{}' have the same direction and priority.", other->second, name));
    }
    for (const auto* side : {"source", "destination"}) {
      TRY(check_rule_range(*rule, side, true));
      TRY(check_rule_range(*rule, side, false));
    }
  }
  return {};
}

}  // namespace azkctl::local::azure
