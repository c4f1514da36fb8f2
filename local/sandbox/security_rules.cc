#include "local/sandbox/security_rules.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::local::sandbox {
namespace {

// Alternatives, of which a packet must meet one. "" is met by any, and no alternatives by none.
using Matches = std::vector<std::string>;

std::vector<std::string> one_or_many(const Json& rule, const std::string& one, const std::string& many) {
  std::vector<std::string> values{core::text_at(rule, one)};
  for (const Json& each : core::list_at(rule, many)) values.push_back(core::text_at(each, ""));
  return values;
}

// Other service tags and application security groups have no member here.
Matches address_matches(const Json& rule, const std::string& key, std::string_view field,
                        std::span<const core::Cidr> ranges) {
  Matches matches;
  const auto add = [&](const auto& value) { matches.push_back(fmt::format("ip {} {} ", field, value)); };
  for (const std::string& prefix : one_or_many(rule, key, key + "es")) {
    const std::string tag = core::lower(prefix);
    if (tag == "*") return {""};
    if (tag == "virtualnetwork") std::ranges::for_each(ranges, add);
    if (tag == "azureloadbalancer") add(probe_source);
    if (tag == "internet") matches.push_back(on_the_internet(field, ranges));
    if (const auto range = core::parse_cidr(prefix.contains('/') ? prefix : prefix + "/32")) add(*range);
  }
  return matches;
}

Matches port_matches(const Json& rule, const std::string& key, std::string_view field) {
  Matches matches;
  for (const std::string& range : one_or_many(rule, key, key + "s")) {
    if (range == "*") return {""};
    const std::vector<std::string_view> ends = core::split(range, '-');
    const std::int64_t first = core::parse_integer(ends.front()).value_or(-1);
    const std::int64_t last = core::parse_integer(ends.back()).value_or(-1);
    if (first < 0 || first > last || last > 65535) continue;
    matches.push_back(fmt::format("meta l4proto {{ tcp, udp }} th {0} >= {1} th {0} <= {2} ", field, first, last));
  }
  return matches;
}

Matches protocol_matches(const Json& rule) {
  const std::string protocol = core::lower(core::text_at(rule, "/protocol"));
  if (protocol == "*") return {""};
  for (const auto& [name, number] : {std::pair{"icmp", 1}, {"tcp", 6}, {"udp", 17}, {"esp", 50}, {"ah", 51}}) {
    if (protocol == name) return {fmt::format("ip protocol {} ", number)};
  }
  return {};
}

Matches all_of_both(const Matches& left, const Matches& right) {
  Matches both;
  for (const std::string& first : left) {
    for (const std::string& second : right) both.push_back(first + second);
  }
  return both;
}

}  // namespace

std::string security_chain(const Json& group, std::string_view direction, std::span<const core::Cidr> ranges) {
  std::vector<const Json*> rules;
  for (const char* list : {"/properties/securityRules", "/properties/defaultSecurityRules"}) {
    for (const Json& each : core::list_at(group, list)) {
      const Json& rule = core::at(each, "/properties");
      if (core::equals_ignoring_case(core::text_at(rule, "/direction"), direction)) rules.push_back(&rule);
    }
  }
  std::ranges::sort(rules, {}, [](const Json* rule) { return core::integer_at(*rule, "/priority"); });

  std::string chain;
  for (const Json* rule : rules) {
    Matches matches = address_matches(*rule, "/sourceAddressPrefix", "saddr", ranges);
    matches = all_of_both(matches, address_matches(*rule, "/destinationAddressPrefix", "daddr", ranges));
    matches = all_of_both(matches, port_matches(*rule, "/sourcePortRange", "sport"));
    matches = all_of_both(matches, port_matches(*rule, "/destinationPortRange", "dport"));
    const bool allows = core::equals_ignoring_case(core::text_at(*rule, "/access"), "Allow");
    for (const std::string& match : all_of_both(matches, protocol_matches(*rule))) {
      chain += match + (allows ? "return\n" : "drop\n");
    }
  }
  return chain;
}

std::string on_the_internet(std::string_view field, std::span<const core::Cidr> ranges) {
  std::string match;
  const auto exclude = [&](const auto& range) { match += fmt::format("ip {} != {} ", field, range); };
  for (const char* range : {"10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"}) {
    exclude(range);
  }
  exclude(probe_source);
  std::ranges::for_each(ranges, exclude);
  return match;
}

}  // namespace azkctl::local::sandbox
