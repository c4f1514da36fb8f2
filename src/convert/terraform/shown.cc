// The output of `terraform show -json`: developer.hashicorp.com/terraform/internals/json-format.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "convert/terraform/configuration.h"
#include "terraform/hcl/limits.h"

namespace azkctl::convert {
namespace {

// A module of the plan's `configuration`, which tells what a value that is not known yet refers to.
struct Frame {
  const Json& module;
  std::string prefix;
  const Frame* caller = nullptr;
  const Json* call = nullptr;
};

std::string without_index(const std::string& name) { return name.substr(0, name.find('[')); }

// Terraform lists a reference and then each shorter form of it. Anything else in the list means a computation.
hcl::Value referent_of(const Json& expression, const Frame& frame, int hops = 0) {
  const Json& references = core::list_at(expression, "/references");
  const std::string first = core::text_at(references, "/0");
  const auto is_shorter = [&](const Json& each) { return first.starts_with(core::text_at(each, "")); };
  if (first.empty()) return {};
  if (!std::ranges::all_of(references, is_shorter) || hops > 2 * hcl::deepest_module) return hcl::unknown(first);
  const auto parts = core::split(first, '.');
  if (parts[0] == "var" && parts.size() == 2 && frame.caller != nullptr)
    return referent_of(core::at(*frame.call, core::child_pointer("/expressions", parts[1])), *frame.caller, hops + 1);
  if (parts[0] == "module" && parts.size() == 3) {
    const Json& call =
        core::at(frame.module, core::child_pointer("/module_calls", without_index(std::string(parts[1]))));
    const Frame inner{core::at(call, "/module"), fmt::format("{}module.{}.", frame.prefix, parts[1]), &frame, &call};
    return referent_of(core::at(inner.module, core::child_pointer("/outputs", parts[2]) + "/expression"), inner,
                       hops + 1);
  }
  return hcl::reference(frame.prefix + first);
}

// One value, and what the output's parallel trees say at the same place.
struct Shown {
  const Json& value;
  const Json& sensitive;
  const Json& pending;
  const Json& expression;

  Shown inside(const std::string& key) const {
    const std::string pointer = core::child_pointer("", key);
    return {core::at(value, pointer), core::at(sensitive, pointer), core::at(pending, pointer),
            expression.contains("references") ? expression : core::at(expression, pointer)};
  }
};

hcl::Value shown_value(const Shown& shown, const std::string& address, const Frame& frame) {
  hcl::Value result = shown.value.is_structured() ? hcl::Value() : hcl::from_json(shown.value);
  if (shown.pending == true) result = referent_of(shown.expression, frame);
  if (shown.value.is_array()) {
    hcl::Items items;
    for (std::size_t i = 0; i < shown.value.size(); ++i)
      items.push_back(shown_value(shown.inside(std::to_string(i)), fmt::format("{}[{}]", address, i), frame));
    result = hcl::list(std::move(items));
  }
  if (shown.value.is_object()) {
    hcl::Entries entries;
    for (const Json* keys : {&shown.value, &shown.pending}) {
      for (auto item = keys->begin(); keys->is_object() && item != keys->end(); ++item) {
        if (entries.contains(item.key()) || (keys == &shown.pending && shown.value.contains(item.key()))) continue;
        const hcl::Value inner =
            shown_value(shown.inside(item.key()), fmt::format("{}.{}", address, item.key()), frame);
        if (!inner.is(hcl::Kind::Null)) entries[item.key()] = inner;
      }
    }
    result = hcl::object(std::move(entries), address);
  }
  result.secret = shown.sensitive == true;
  return result;
}

struct ShownReader {
  std::string_view text;
  const std::string& file;
  std::map<std::string, const Json*> pending;  // By address.
  Configuration result{.is_exact = true};
  int line = 1;

  // Terraform writes the resources in the order in which they are read, so each search goes on from the last.
  int line_of(const std::string& address) {
    const std::size_t found = text.find(core::dump(address));
    if (found != std::string_view::npos) line += static_cast<int>(std::ranges::count(text.substr(0, found), '\n'));
    text.remove_prefix(std::min(found, text.size()));
    return line;
  }

  Result<> read(const Json& module, const Frame& frame, bool only_data) {
    for (const Json& resource : core::list_at(module, "/resources")) {
      Instance instance{core::text_at(resource, "/address"), core::text_at(resource, "/type"),
                        core::text_at(resource, "/mode") == "data"};
      if (only_data &&
          (!instance.is_data || std::ranges::contains(result.instances, instance.address, &Instance::address)))
        continue;
      if (result.instances.size() == hcl::most_instances) return fail(file + " has more than 10,000 resources");
      const std::string name =
          fmt::format("{}{}.{}", instance.is_data ? "data." : "", instance.type, core::text_at(resource, "/name"));
      const Json* expressions = &*core::Document();
      for (const Json& each : core::list_at(frame.module, "/resources")) {
        if (core::text_at(each, "/address") == name) expressions = &core::at(each, "/expressions");
      }
      const Json& unknowns = pending.contains(instance.address) ? *pending[instance.address] : *core::Document();
      instance.place = {file, line_of(instance.address)};
      instance.written =
          shown_value({core::at(resource, "/values"), core::at(resource, "/sensitive_values"), unknowns, *expressions},
                      instance.address, frame);
      result.instances.push_back(std::move(instance));
    }
    for (const Json& child : core::list_at(module, "/child_modules")) {
      const std::string address = core::text_at(child, "/address");
      const std::string name = without_index(
          address.substr(std::min(address.size(), frame.prefix.size() + std::string_view("module.").size())));
      const Json& call = core::at(frame.module, core::child_pointer("/module_calls", name));
      TRY(read(child, {core::at(call, "/module"), address + ".", &frame, &call}, only_data));
    }
    return {};
  }
};

}  // namespace

Result<Configuration> read_terraform_json(std::string_view text, const std::string& file) {
  constexpr auto help = "name a folder of .tf files, or the output of `terraform show -json [PLAN]`";
  const Result<Json> shown = core::parse_json(text);
  if (!shown) return fail(fmt::format("{}: {}", file, shown.error().message), help);
  if (!shown->contains("format_version")) return fail(file + " is not the output of `terraform show -json`", help);
  ShownReader reader{text, file};
  for (const Json& change : core::list_at(*shown, "/resource_changes"))
    reader.pending[core::text_at(change, "/address")] = &core::at(change, "/change/after_unknown");
  const Frame root{core::at(*shown, "/configuration/root_module")};
  TRY(reader.read(
      core::at(*shown, shown->contains("planned_values") ? "/planned_values/root_module" : "/values/root_module"), root,
      false));
  TRY(reader.read(core::at(*shown, "/prior_state/values/root_module"), root, true));
  return std::move(reader.result);
}

}  // namespace azkctl::convert
