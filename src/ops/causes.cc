#include "ops/causes.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/guards.h"
#include "config/arm_keys.h"

namespace azkctl::ops {
namespace {

// Empty if the field is not a tag.
std::string tag_name_of(const engine::FieldChange& field) {
  for (const std::string_view start : {"/tags/", "/properties/tags/"}) {
    if (field.pointer.starts_with(start)) return engine::dotted(field.pointer.substr(start.size() - 1));
  }
  return field.tag;
}

// Paths are as in diagnostics: `spec.nodePools[1].vmSize`.
class KeyFinder {
 public:
  KeyFinder(const config::Cluster& cluster, const engine::State& state)
      : source_(cluster.source), spec_(config::as_written(cluster)), state_(state) {}

  engine::Cause cause_of(const engine::Resource& resource, const engine::FieldChange& field) const {
    if (const std::string path = path_of(resource, field); !path.empty()) return cause_at(path);
    if (resource.origin.empty()) return {};
    engine::Cause around = cause_at(resource.origin);
    around.is_whole = false;
    return around;
  }

 private:
  std::string path_of(const engine::Resource& resource, const engine::FieldChange& field) const {
    if (!field.origin.empty()) return field.origin;
    if (std::string path = path_of_tag(resource, field); !path.empty()) return path;
    const bool is_pool = resource.id.is_a(types::agent_pool);
    if (is_pool ? !resource.origin.empty() : resource.id.is_a(types::managed_cluster)) {
      const auto* key = config::key_at(is_pool ? config::ArmBody::Pool : config::ArmBody::Cluster, field.pointer);
      if (key != nullptr) return key->path_from(is_pool ? resource.origin : "spec");
    }
    if (resource.origin.empty()) return {};
    // Of an add-on's fields, only its values have a pointer.
    if (resource.origin.starts_with("spec.addons[") && !field.pointer.empty())
      return fmt::format("{}.{}", resource.origin, field.path);
    // Many keys have the name of their field.
    for (const std::string_view name : core::split(field.path, '.') | std::views::reverse) {
      for (const char* within : {".", ".autoscale."}) {
        if (std::string path = fmt::format("{}{}{}", resource.origin, within, name); source_.is_written(path))
          return path;
      }
    }
    return {};
  }
  // Empty unless the field is a tag that a key of the file sets, or used to set.
  std::string path_of_tag(const engine::Resource& resource, const engine::FieldChange& field) const {
    const std::string name = tag_name_of(field);
    if (name == marks::protection_tag) return std::string(blueprint::protection_path);
    if (name.empty() || field.is_mark()) return {};
    std::string own = fmt::format("{}.tags.{}", resource.origin, name);
    std::string shared = "spec.tags." + name;
    if (source_.is_written(own)) return own;
    if (source_.is_written(shared)) return shared;
    if (!field.to->is_null()) return {};
    return is_only_on_pool(resource, name) ? own : shared;
  }

  // The file no longer says where a deleted tag was written, but a tag from `spec.tags` is also on the live cluster.
  bool is_only_on_pool(const engine::Resource& resource, const std::string& tag) const {
    return resource.id.is_a(types::agent_pool) && !resource.origin.empty() &&
           !core::at(body_in(state_, resource.id.parent()), "/tags").contains(tag);
  }

  engine::Cause cause_at(const std::string& path) const {
    const core::Diagnostic place = source_.diagnose_in_our_words({}, path, {}, {});
    const auto [key, value] = follow(place.path);
    const bool is_opaque = std::ranges::any_of(config::words(".arm.", ".body.", ".values."),
                                               [&](std::string_view word) { return place.path.contains(word); });
    if (!is_opaque && !source_.is_written(place.path)) return {.key = key};
    const bool is_plain = !is_opaque && !value->is_object();
    return {.key = key, .file = place.file, .position = place.position, .value = is_plain ? *value : Json()};
  }

  // The key with names in place of the lists' numbers, and its value.
  std::pair<std::string, const Json*> follow(std::string_view path) const {
    std::vector<std::string> keys;
    const Json* value = &spec_;
    for (const std::string_view step : core::split(path, '.') | std::views::drop(path.starts_with("spec.") ? 1 : 0)) {
      const std::string_view key = step.substr(0, step.find('['));
      value = &core::at(*value, core::child_pointer("", key));
      keys.emplace_back(step);
      if (key == step) continue;
      value = &core::at(*value, fmt::format("/{}", step.substr(key.size() + 1, step.size() - key.size() - 2)));
      if (const std::string name = core::text_at(*value, "/name"); !name.empty())
        keys.back() = fmt::format("{}[{}]", key, name);
    }
    return {core::join(keys, "."), value};
  }

  const config::Source& source_;
  Json spec_;
  const engine::State& state_;
};

}  // namespace

void name_causes(Job& job, std::span<const Target> targets) {
  std::map<std::string, std::vector<engine::Step*>> steps_of;
  for (engine::Step& step : job.steps) {
    if (!step.fields.empty()) steps_of[step.resource.owner].push_back(&step);
  }
  for (const Target& target : targets) {
    const std::vector<engine::Step*>& steps = steps_of[target.site().owner];
    if (steps.empty()) continue;
    const KeyFinder finder(target.cluster, job.state);
    for (engine::Step* step : steps) {
      std::map<std::string, int> uses;
      for (engine::FieldChange& field : step->fields) {
        field.cause = finder.cause_of(step->resource, field);
        ++uses[field.cause.key];
      }
      for (engine::FieldChange& field : step->fields)
        field.cause.is_whole = field.cause.is_whole && uses[field.cause.key] == 1;
    }
  }
}

}  // namespace azkctl::ops
