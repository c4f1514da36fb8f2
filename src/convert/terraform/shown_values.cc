#include "convert/terraform/shown_values.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "terraform/hcl/limits.h"

namespace azkctl::convert {
namespace {

constexpr std::size_t bytes_per_value = 256;  // With its entry in the collection around it.

std::string_view without_index(std::string_view name) { return name.substr(0, name.find('[')); }

// `module.a["x.y"].b` has three.
std::vector<std::string_view> steps_of(std::string_view address) {
  std::vector<std::string_view> steps;
  std::size_t start = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < address.size() && std::ssize(steps) < hcl::deepest_nesting; ++at) {
    if (address[at] == '\\') {
      ++at;
    } else if (address[at] == '"') {
      is_quoted = !is_quoted;
    } else if (address[at] == '.' && !is_quoted) {
      steps.push_back(address.substr(start, at - start));
      start = at + 1;
    }
  }
  steps.push_back(address.substr(start));
  return steps;
}

// Terraform lists each reference, and then each shorter form of it.
std::vector<std::string> longest_references(const Json& expression) {
  std::vector<std::string> longest;
  for (const Json& each : core::list_at(expression, "/references")) {
    std::string reference = core::text_at(each, "");
    const bool is_shorter = !longest.empty() && longest.back().starts_with(reference) &&
                            std::string_view(".[\0", 3).contains(longest.back()[reference.size()]);
    if (!is_shorter) longest.push_back(std::move(reference));
  }
  return longest;
}

const Json& part_of(const Json& tree, std::string_view key) { return core::at(tree, core::child_pointer("", key)); }

}  // namespace

ShownValues::ShownValues(core::Document configuration) : configuration_(std::move(configuration)) {
  frames_[""] = {&core::at(*configuration_, "/root_module")};
}

ShownValues::Scope ShownValues::scope_of(std::string_view address) {
  const Frame* frame = &frames_.at("");
  const std::vector<std::string_view> steps = steps_of(address);
  for (std::size_t at = 0; at + 2 < steps.size() && steps[at] == "module"; at += 2)
    frame = &frame_within(*frame, steps[at + 1]);
  return {*frame, block_of(*frame, without_index(address.substr(std::min(frame->prefix.size(), address.size()))))};
}

std::string ShownValues::provider_key_of(const std::string& address) {
  return core::text_at(scope_of(address).block, "/provider_config_key");
}

Result<hcl::Value> ShownValues::arguments_of(const std::string& address, const ShownTrees& trees) {
  const Scope scope = scope_of(address);
  hcl::Value arguments = value_of(trees, core::at(scope.block, "/expressions"), address, scope);
  if (spend(0)) return arguments;
  return fail(fmt::format("the values of its resources take more than the limit of {} MiB", hcl::most_work >> 20U));
}

const ShownValues::Frame& ShownValues::frame_within(const Frame& outer, std::string_view name) {
  const std::string prefix = fmt::format("{}module.{}.", outer.prefix, name);
  if (const auto found = frames_.find(prefix); found != frames_.end()) return found->second;
  if (!spend(bytes_per_value + (2 * prefix.size()))) return frames_.at("");
  const Json& call = part_of(core::at(*outer.module, "/module_calls"), without_index(name));
  return frames_[prefix] = {&core::at(call, "/module"), prefix, &outer, &call};
}

const Json& ShownValues::block_of(const Frame& frame, std::string_view name) {
  const auto [blocks, is_new] = blocks_.try_emplace(frame.module);
  if (is_new) {
    for (const Json& each : core::list_at(*frame.module, "/resources"))
      blocks->second[core::text_at(each, "/address")] = &each;
  }
  const auto found = blocks->second.find(name);
  return found != blocks->second.end() ? *found->second : *core::Document();
}

hcl::Value ShownValues::value_of(const ShownTrees& trees, const Json& expression, const std::string& address,
                                 const Scope& scope) {
  const bool is_secret = trees.sensitive == true;
  const auto inner = [&](const std::string& key, const std::string& step) {
    const ShownTrees parts{part_of(trees.value, key), is_secret ? trees.sensitive : part_of(trees.sensitive, key),
                           part_of(trees.unknown, key)};
    if ((parts.value.is_null() && parts.unknown != true) || !spend(bytes_per_value + address.size() + key.size()))
      return hcl::Value();
    // The configuration has no trace of a `dynamic` block. What is unknown and written there is nearly always an id.
    if (parts.unknown == true && expression.is_null() && (key.ends_with("_id") || key.ends_with("_ids")))
      return hcl::reference(address + step);
    return value_of(parts, expression.contains("references") ? expression : part_of(expression, key), address + step,
                    scope);
  };
  hcl::Value result;
  if (trees.unknown == true) {
    const bool refers_to_nothing = expression.is_object() && expression.empty();  // As `uuid()`.
    result = refers_to_nothing ? hcl::unknown(address) : referent_of(expression, scope);
  } else if (trees.value.is_array()) {
    hcl::Items items(trees.value.size());
    spend(items.size() * sizeof(hcl::Value));
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = inner(std::to_string(i), fmt::format("[{}]", i));
    result = hcl::list(std::move(items));
  } else if (trees.value.is_object()) {
    hcl::Entries entries;
    for (const Json* keys : {&trees.value, &trees.unknown}) {
      for (auto item = keys->begin(); keys->is_object() && item != keys->end(); ++item) {
        if (keys == &trees.unknown && trees.value.contains(item.key())) continue;
        if (hcl::Value value = inner(item.key(), "." + item.key()); !value.is(hcl::Kind::Null))
          entries[item.key()] = std::move(value);
      }
    }
    result = hcl::object(std::move(entries), address);
  } else {
    result = hcl::from_json(trees.value);
  }
  spend(result.text.size());
  result.secret = is_secret;
  return result;
}

hcl::Value ShownValues::referent_of(const Json& expression, const Scope& scope) {
  const std::vector<std::string> references = longest_references(expression);
  for (const std::string& reference : references) spend(bytes_per_value + reference.size());
  for (const std::string& reference : references) {
    if (scope.hops > 2 * hcl::deepest_module || !spend(0)) return hcl::unknown(reference);
    const hcl::Value referent = follow(reference, scope);
    if (!referent.is(hcl::Kind::Null)) return references.size() == 1 ? referent : hcl::derived_from(referent);
  }
  return {};
}

hcl::Value ShownValues::follow(const std::string& reference, const Scope& scope) {
  const std::vector<std::string_view> steps = steps_of(reference);
  const Frame& frame = scope.frame;
  const std::string_view root = steps[0];
  const std::string_view name = steps.size() > 1 ? without_index(steps[1]) : "";
  // A part of a value keeps the source of that value, but is no longer a reference to it.
  const auto via = [&](const Json& expression, const Frame& next, const Json& block, bool is_whole) {
    const hcl::Value referent = referent_of(expression, {next, block, scope.hops + 1});
    return is_whole || referent.is(hcl::Kind::Null) ? referent : hcl::derived_from(referent);
  };
  if (root == "count" || root == "path" || root == "terraform" || reference == "each.key") return {};
  if (root == "each") return via(core::at(scope.block, "/for_each_expression"), frame, scope.block, false);
  if (root == "var" && frame.caller == nullptr) return {};
  if (root == "var")
    return via(part_of(core::at(*frame.call, "/expressions"), name), *frame.caller, *frame.call,
               reference.size() == root.size() + 1 + name.size());
  if (root == "module" && steps.size() == 3) {
    const Frame& inner = frame_within(frame, steps[1]);
    const Json& output = part_of(core::at(*inner.module, "/outputs"), steps[2]);
    if (!output.is_null()) return via(core::at(output, "/expression"), inner, output, true);
  }
  return hcl::reference(frame.prefix + reference);
}

bool ShownValues::spend(std::size_t bytes) {
  spent_ += bytes;
  return spent_ <= hcl::most_work;
}

}  // namespace azkctl::convert
