#include "fit/workload/selector.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::workload {
namespace {

// Takes a key or a value from the start of `rest`, and the spaces around it. It may be empty.
std::string take_name(std::string_view& rest) {
  rest = core::trim(rest);
  const auto is_part = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./").contains(static_cast<char>(c));
  };
  std::string name(rest.begin(), std::ranges::find_if_not(rest, is_part));
  rest = core::trim(rest.substr(name.size()));
  return name;
}

bool take_sign(std::string_view& rest, std::string_view sign) {
  if (!core::trim(rest).starts_with(sign)) return false;
  rest = core::trim(core::trim(rest).substr(sign.size()));
  return true;
}

std::optional<Requirement> take_requirement(std::string_view& rest) {
  const bool is_negated = take_sign(rest, "!");
  const std::string key = take_name(rest);
  if (key.empty()) return std::nullopt;
  if (is_negated) return Requirement{key, Operator::DoesNotExist};
  if (rest.empty() || rest.starts_with(',')) return Requirement{key, Operator::Exists};
  for (const auto& [sign, test] : {std::pair{"==", Operator::In},
                                   {"=", Operator::In},
                                   {"!=", Operator::NotIn},
                                   {">", Operator::Gt},
                                   {"<", Operator::Lt}}) {
    if (!take_sign(rest, sign)) continue;
    const std::string value = take_name(rest);
    if ((test == Operator::Gt || test == Operator::Lt) && !core::parse_integer(value)) return std::nullopt;
    return Requirement{key, test, {value}};
  }
  const std::string word = take_name(rest);
  if ((word != "in" && word != "notin") || !take_sign(rest, "(")) return std::nullopt;
  Requirement requirement{key, word == "in" ? Operator::In : Operator::NotIn, {take_name(rest)}};
  while (take_sign(rest, ",")) requirement.values.push_back(take_name(rest));
  return take_sign(rest, ")") ? std::optional(requirement) : std::nullopt;
}

}  // namespace

Result<Selector> parse_selector(std::string_view text) {
  Selector selector;
  for (std::string_view rest = text; const std::optional<Requirement> requirement = take_requirement(rest);) {
    selector.push_back(*requirement);
    if (rest.empty()) return selector;
    if (!take_sign(rest, ",")) break;
  }
  return fail(
      fmt::format("'{}' is not a label selector", text),
      "write it as for kubectl: env=prod, env!=prod, 'env in (dev,stage)', canary or '!canary', with commas between");
}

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
