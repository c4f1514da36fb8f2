#include "fit/workload/selector.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::workload {

Selector nothing() { return {Requirement{}}; }

Selector selector_of(const Labels& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.push_back({.key = key, .values = {value}});
  return selector;
}

const std::string* find_label(const Labels& labels, std::string_view key) {
  const auto found = labels.find(key);
  return found == labels.end() ? nullptr : &found->second;
}

bool accepts(const Requirement& requirement, const std::string* value) {
  switch (requirement.test) {
    case Operator::In: return value != nullptr && std::ranges::contains(requirement.values, *value);
    case Operator::NotIn: return value == nullptr || !std::ranges::contains(requirement.values, *value);
    case Operator::Exists: return value != nullptr;
    case Operator::DoesNotExist: return value == nullptr;
    case Operator::Gt:
    case Operator::Lt: break;
  }
  if (value == nullptr || requirement.values.empty()) return false;
  const auto number = core::parse_integer(*value);
  const auto bound = core::parse_integer(requirement.values.front());
  return number && bound && (requirement.test == Operator::Gt ? *number > *bound : *number < *bound);
}

bool matches(const Selector& selector, const Labels& labels) {
  return std::ranges::all_of(selector,
                             [&](const Requirement& each) { return accepts(each, find_label(labels, each.key)); });
}

std::string format_as(const Requirement& requirement) {
  const auto& [key, test, values, position] = requirement;
  const std::string list = core::join(values, ", ");
  if (key.empty()) return "nothing";
  switch (test) {
    case Operator::In: return values.size() == 1 ? key + "=" + list : fmt::format("{} in ({})", key, list);
    case Operator::NotIn: return values.size() == 1 ? key + "!=" + list : fmt::format("{} notin ({})", key, list);
    case Operator::Exists: return "a label " + key;
    case Operator::DoesNotExist: return "no label " + key;
    case Operator::Gt: return key + ">" + list;
    case Operator::Lt: break;
  }
  return key + "<" + list;
}

std::string describe(const Selector& selector) {
  std::vector<std::string> parts;
  for (const Requirement& each : selector) parts.push_back(format_as(each));
  return parts.empty() ? "any labels" : core::join(parts, " and ");
}

}  // namespace azkctl::workload
