#include "report/step.h"

#include <ranges>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"

namespace azkctl::report {
namespace {

using engine::Action;

std::string sign_of(Action action, const Style& style) {
  switch (action) {
    case Action::Create: return style(Tone::Good, "+");
    case Action::Replace: return style(Tone::Bad, "-/+");
    case Action::Delete: return style(Tone::Bad, "-");
    case Action::Unknown: return style(Tone::Info, "?");
    case Action::Refuse: return style(Tone::Bad, "!");
    default: return style(Tone::Caution, "~");
  }
}

// Most of an id is the same for all that a plan names.
std::string with_short_ids(std::string text) {
  constexpr std::string_view provider = "/providers/Microsoft.";
  for (std::size_t start = 0; (start = text.find("\"/subscriptions/", start)) != std::string::npos; ++start) {
    const std::size_t middle = text.find(provider, start);
    if (middle < text.find('"', start + 1))
      text.replace(start + 1, text.find('/', middle + provider.size()) - start - 1, "...");
  }
  return text;
}

std::string value_text(const Json& value, bool is_new) {
  constexpr std::size_t longest = 200;
  std::string text = value.is_null()                                          ? "(none)"
                     : value.is_string() && !value.get<std::string>().empty() ? value.get<std::string>()
                                                                              : core::dump(value);
  if (is_new) text = with_short_ids(std::move(text));
  if (text.size() > longest) text = fmt::format("{:.{}}...", text, longest);
  return core::printable(text);
}

// Whether the mark's value is the key's own. The other marks hold a hash or a record, which means nothing to a reader.
bool holds_its_keys_value(const engine::FieldChange& mark) {
  return !mark.cause.key.empty() && mark.cause.is_whole && mark.pointer != marks::pool_settings_tag;
}

std::pair<std::string, std::string> name_and_place(const engine::FieldChange& field, bool is_new, Detail detail) {
  const engine::Cause& cause = field.cause;
  if (cause.key.empty()) return {field.path, ""};
  const std::string place =
      cause.file.empty() ? "not in the file" : fmt::format("{}:{}", cause.file, cause.position.line);
  const bool is_default = is_new && (cause.file.empty() || (!cause.is_whole && field.origin.empty()));
  if (field.is_mark()) return {cause.key, is_default ? "" : place};
  if (detail == Detail::Fields) return {field.path, is_default ? "" : fmt::format("{}, {}", cause.key, place)};
  return {cause.is_whole ? cause.key : fmt::format("{} ({})", cause.key, core::split(field.path, '.').back()), place};
}

// Of a list of named items, as a firewall's rules, only the values that differ. Azure adds keys of its own to each.
void add_differences(const std::string& path, const Json& from, const Json& to, std::vector<std::string>& lines) {
  const auto are_named = [](const Json& list) {
    return list.is_array() && std::ranges::all_of(list, [](const Json& item) { return item.contains("name"); });
  };
  if (are_named(from) && are_named(to) && !(from.empty() && to.empty())) {
    std::map<std::string, std::pair<Json, Json>> items;
    for (const Json& item : from) items[core::text_at(item, "/name")].first = item;
    for (const Json& item : to) items[core::text_at(item, "/name")].second = item;
    for (const auto& [name, sides] : items) {
      const std::string place = fmt::format("{}[{}]", path, name);
      if (sides.second.is_null()) lines.push_back(place + ": removed");
      add_differences(place, sides.first.is_null() ? Json::object() : sides.first,
                      sides.second.is_null() ? sides.first : sides.second, lines);
    }
  } else if (to.is_object() && (from.is_object() || from.is_null())) {
    for (const auto& [key, value] : to.items()) {
      if (key != "name")
        add_differences(key == "properties" ? path : fmt::format("{}.{}", path, key),
                        core::at(from, core::child_pointer("", key)), value, lines);
    }
  } else if (from != to) {
    lines.push_back(fmt::format("{}: {} -> {}", path, value_text(from, false), value_text(to, false)));
  }
}

std::string field_text(const engine::FieldChange& field, bool is_new, Detail detail, const Style& style) {
  if (field.is_mark() && field.origin.empty() && !holds_its_keys_value(field)) return {};
  const auto [name, place] = name_and_place(field, is_new, detail);
  std::string values = value_text(field.is_mark() && field.to->is_null() ? *field.cause.value : *field.to, is_new);
  if (!is_new) values = value_text(*field.from, is_new) + " -> " + values;
  if (field.is_mark() && !holds_its_keys_value(field)) values = is_new ? "set" : "changed";
  std::vector<std::string> differences;
  if (!is_new && core::at(*field.to, "/0").contains("name") && field.from->is_array())
    add_differences({}, *field.from, *field.to, differences);
  if (!differences.empty()) values = "changed";
  std::string text =
      fmt::format("    {} {}{}\n", style(Tone::Faint, core::printable(name) + ":"), values,
                  place.empty() ? "" : style(Tone::Faint, fmt::format("  ({})", core::printable(place))));
  for (const std::string& line : differences) text += fmt::format("      {}\n", core::printable(line));
  return text;
}

// As one would write it, and an id by its name alone.
std::string in_brief(const Json& value) {
  if (value.is_array()) return fmt::format("[{}]", fmt::join(value | std::views::transform(in_brief), ", "));
  if (!value.is_string()) return core::dump(value);
  const std::string text = value.get<std::string>();
  return text.starts_with("/subscriptions/") ? ResourceId(text).name() : text;
}

// The step's label tells the rest.
std::string_view short_key(std::string_view key) {
  if (const std::size_t item = key.rfind("]."); item != std::string_view::npos) key.remove_prefix(item + 2);
  for (const std::string_view start : {"controlPlane.", "aks.", "kubeadm.", "hosted.", "network.", "vnet.",
                                       "maintenance.", "arm.", "body.", "properties."}) {
    if (key.starts_with(start)) key.remove_prefix(start.size());
  }
  return key;
}

// Empty if it is not worth the room. Of the defaults, only those count that decide the cost or the addresses.
std::string main_key_of(const engine::Step& step, const engine::FieldChange& field) {
  const engine::Cause& cause = field.cause;
  const std::string_view key = short_key(cause.key);
  const bool is_everywhere = key.starts_with("tags.") || (key == "location" && !step.id.is_a(types::group));
  const bool matters =
      !cause.file.empty() || key == "vmSize" || key == "count" || key == "cidr" || key == "kubernetesVersion";
  if (!matters || is_everywhere || (field.is_mark() && !holds_its_keys_value(field))) return {};
  const Json& value = cause.value->is_null() && cause.is_whole ? *field.to : *cause.value;
  return value.is_null() || value.is_object() ? "" : fmt::format("{}: {}", key, in_brief(value));
}

// One line that fits 80 columns, with the keys in the file's order.
std::string creation_text(const engine::Step& step, const Style& style) {
  constexpr std::size_t room = 70;
  std::multimap<std::pair<bool, core::Position>, std::string> keys;
  for (const engine::FieldChange& field : step.fields) {
    if (std::string key = main_key_of(step, field); !key.empty())
      keys.emplace(std::pair(field.cause.file.empty(), field.cause.position), std::move(key));
  }
  // Both ends of a range take less room than its switch and its first count.
  const auto is_of_range = [](const auto& entry) { return entry.second.starts_with("autoscale."); };
  if (std::ranges::any_of(keys, is_of_range))
    std::erase_if(keys, [](const auto& entry) {
      return entry.second.starts_with("autoscale:") || entry.second.starts_with("count:");
    });
  for (std::string& key : keys | std::views::values) {
    if (key.starts_with("autoscale.")) key.erase(0, key.find('.') + 1);
  }
  std::vector<std::string> shown;
  bool has_more = false;
  for (const std::string& key : keys | std::views::values) {
    if (std::ranges::contains(shown, key)) continue;
    shown.push_back(key);
    if (core::join(shown, ", ").size() <= room) continue;
    shown.pop_back();
    has_more = true;
  }
  if (shown.empty()) return {};
  return fmt::format("    {}\n",
                     style(Tone::Faint, core::printable(core::join(shown, ", ") + (has_more ? ", ..." : ""))));
}

std::string fields_text(const engine::Step& step, Detail detail, const Style& style) {
  const bool is_new = step.action == Action::Create;
  const bool is_declared = !step.resource.fields.empty();  // If not, its fields may be Terraform's resources.
  if (is_new && is_declared && detail == Detail::Keys) return creation_text(step, style);
  std::string text;
  for (const engine::FieldChange& field : step.fields) text += field_text(field, is_new, detail, style);
  if (!text.empty() || step.fields.empty() || step.action != Action::Update) return text;
  return fmt::format("    {}\n", style(Tone::Faint, "only azkctl's own tags change"));
}

// A reason names a key as `spec.nodePools[1].vmSize`. This rewrites it as `nodePools[batch].vmSize`.
std::string reason_of(const engine::Step& step) {
  std::string reason = step.reason;
  for (const engine::FieldChange& field : step.fields) {
    const std::size_t start = field.origin.contains('[') ? reason.find(field.origin + " ") : std::string::npos;
    if (start != std::string::npos && !field.cause.key.empty())
      reason.replace(start, field.origin.size(), field.cause.key);
  }
  return core::printable(reason);
}

// Empty for what needs no line of its own.
std::string_view heading_of(const engine::Step& step, const engine::Effect& effect) {
  switch (effect.harm) {
    case engine::Harm::Data: return "deletes data:";
    case engine::Harm::Foreign: return "deletes someone else's:";
    case engine::Harm::Cluster: return effect.id == step.id ? "" : "deletes:";
    case engine::Harm::Unseen: return step.action == Action::Unknown ? "" : "cannot be checked from this machine:";
    default: return "";
  }
}

// Leaves out the outage that the step's refusal already names.
std::string outages_text(const engine::Step& step, const Style& style) {
  constexpr int most = 20;
  std::string text;
  int outages = 0;
  for (const engine::Effect& effect : step.effects) {
    if (effect.harm != engine::Harm::Outage || step.reason.contains(effect.what) || ++outages > most) continue;
    text +=
        fmt::format("    {} {}\n", style(Tone::Bad, "outage:"), core::printable(effect.what + "; " + effect.remedy));
  }
  return outages > most ? fmt::format("{}    and {} more, which `-o json` lists\n", text, outages - most) : text;
}

// Below the step, so that nothing that is lost goes unnamed.
std::string effects_text(const engine::Step& step, const Style& style) {
  std::string text;
  std::vector<std::string> with_scratch;
  for (const engine::Effect& effect : step.effects) {
    if (effect.harm == engine::Harm::Scratch) with_scratch.push_back(effect.what);
    if (const std::string_view heading = heading_of(step, effect); !heading.empty()) {
      text += fmt::format("    {} {}\n", style(effect.loses_data() ? Tone::Bad : Tone::Caution, heading),
                          core::printable(effect.what));
    }
  }
  if (with_scratch.empty()) return text;
  return fmt::format("{}    {} {}\n", text, style(Tone::Caution, "pods that lose their emptyDir:"),
                     core::printable(core::join(with_scratch, ", ")));
}

}  // namespace

ClusterNames::ClusterNames(const engine::Plan& plan)
    : are_several_(std::ranges::any_of(
          plan.steps, [&](const engine::Step& step) { return step.resource.owner != plan.steps[0].resource.owner; })) {}

std::string ClusterNames::before(std::span<const std::string> owners, std::string_view text) const {
  if (!are_several_ || owners.front().empty()) return std::string(text);
  if (const std::string own = cluster_name(owners.front()) + ": "; core::lower(text).starts_with(own))
    text.remove_prefix(own.size());
  return fmt::format("[{}] {}", fmt::join(owners | std::views::transform(cluster_name), ", "), text);
}

std::string cluster_name(std::string_view owner) { return std::string(owner.substr(owner.find('/') + 1)); }

bool disrupts(const Job& job, const engine::Step& step) {
  const auto is_harmful = [](const engine::Effect& effect) {
    return effect.harm != engine::Harm::None && effect.harm != engine::Harm::Unseen;
  };
  return step.action == Action::Roll || step.action == Action::Replace || step.action == Action::Delete ||
         step.nodes > 0 || job.departures.contains(step.key()) || std::ranges::any_of(step.effects, is_harmful);
}

std::string step_text(const engine::Step& step, std::string_view label, Detail detail, const Style& style) {
  std::string text = fmt::format("{} {}", sign_of(step.action, style), style(Tone::Strong, label));
  if (step.nodes > 0) text += fmt::format(" ({})", core::counted(step.nodes, "node"));
  if (step.action != Action::Create)
    text += fmt::format(": {}{}", step.action == Action::Refuse ? "refused: " : "", reason_of(step));
  return text + "\n" + fields_text(step, detail, style) + effects_text(step, style) + outages_text(step, style);
}

}  // namespace azkctl::report
