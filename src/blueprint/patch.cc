// The user's `arm:` merge patch (RFC 7386), as fields like any other.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "engine/diff.h"
#include "engine/ownership.h"

namespace azkctl::blueprint {
namespace {

bool is_at_or_below(std::string_view pointer, std::string_view outer) {
  return pointer.starts_with(outer) && (pointer.size() == outer.size() || pointer[outer.size()] == '/');
}

Result<> patch_tags(engine::Resource& resource, const Json& tags, const std::string& origin) {
  if (!tags.is_object()) return fail(fmt::format("{}: tags must be a mapping", origin));
  for (const auto& [key, value] : tags.items()) {
    if (core::lower(key).starts_with(marks::tag_prefix))
      return fail(fmt::format("{}: the tag '{}' is reserved for azkctl", origin, key), "use another name");
    resource.tags.erase(key);
    if (value.is_null()) continue;
    resource.tags[key] = core::unquoted(value);
    // The record then tells a later plan not to show the old value.
    if (std::string pointer = core::child_pointer(engine::tags_pointer(resource.mark), key);
        resource.secrets.contains(pointer)) {
      resource.fields.push_back({.pointer = std::move(pointer),
                                 .value = Json(resource.tags[key]),
                                 .update_policy = engine::UpdatePolicy::Patched});
    }
  }
  return {};
}

// The patch's own fields are kept apart until the end, since no two of them overlap and there may be very many.
struct Patcher {
  engine::Resource& resource;
  const std::string& origin;
  std::vector<engine::Field> added;

  void patch_leaf(const std::string& pointer, const Json& value) {
    // Inside something that is declared whole, as a pool's labels, the patch edits that.
    for (engine::Field& field : resource.fields) {
      if (field.pointer == pointer || !is_at_or_below(pointer, field.pointer) || !field.value->is_object()) continue;
      Json edited = *field.value;
      if (value.is_null()) {
        core::erase(edited, pointer.substr(field.pointer.size()));
      } else {
        core::put(edited, pointer.substr(field.pointer.size()), value);
      }
      field.value = std::move(edited);
      // As with a tag.
      if (resource.secrets.contains(pointer) && field.update_policy == engine::UpdatePolicy::Always) {
        field.update_policy = engine::UpdatePolicy::Patched;
        field.absent_means = Json::object();
      }
      return;
    }

    engine::Field& patched = added.emplace_back(engine::Field{.pointer = pointer,
                                                              .value = value,
                                                              .update_policy = engine::UpdatePolicy::Patched,
                                                              .origin = origin + "." + engine::dotted(pointer)});
    const auto replaced = std::ranges::find(resource.fields, pointer, &engine::Field::pointer);
    if (replaced != resource.fields.end() && replaced->update_policy == engine::UpdatePolicy::Fixed)
      patched.update_policy = engine::UpdatePolicy::Fixed;
    if (replaced != resource.fields.end() && value.is_array()) patched.foreign_prefix = replaced->foreign_prefix;
    std::erase_if(resource.fields, [&](const engine::Field& field) { return is_at_or_below(field.pointer, pointer); });
  }

  Result<> patch_below(const std::string& pointer, const Json& value) {
    if (pointer == engine::tags_pointer(resource.mark)) return patch_tags(resource, value, origin);
    const auto holds = [&](std::string_view inner) { return is_at_or_below(inner, pointer); };
    if (!value.is_object() &&
        (holds(engine::tags_pointer(resource.mark)) || std::ranges::any_of(resource.not_resent, holds))) {
      return fail(fmt::format("{}: {} cannot be replaced", origin, engine::dotted(pointer)),
                  "patch the keys inside that field; a pool has an `arm:` of its own");
    }
    if (!value.is_object() || (value.empty() && std::ranges::none_of(resource.fields, holds, &engine::Field::pointer)))
      patch_leaf(pointer, value);
    if (!value.is_object()) return {};
    for (const auto& [key, inner] : value.items()) TRY(patch_below(core::child_pointer(pointer, key), inner));
    return {};
  }
};

}  // namespace

Result<> apply_patch(engine::Resource& resource, const Json& patch, const Site& site, const std::string& origin) {
  resource.secrets.insert_range(site.cluster.source.secrets_at(origin));
  if (patch.is_null()) return {};
  Patcher patcher{resource, origin};
  TRY(patcher.patch_below("", TRY(with_ids(site, patch))));
  resource.fields.append_range(std::views::as_rvalue(patcher.added));
  return {};
}

}  // namespace azkctl::blueprint
