// The keys that have a place in the ARM body of an AKS cluster or pool, and their values in both directions. Requests,
// `arm:` patches, import and export all go by these.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/core/json.h"
#include "config/cluster.h"
#include "config/shape.h"

namespace azkctl::config {

enum class ArmBody { Cluster, Pool };

// The JSON pointer for an `ArmPlace::path`.
std::string arm_pointer(std::string_view path);

struct ArmKey {
  const Key* key = nullptr;
  std::string place;    // In the file, as a pointer from `spec` or from the pool.
  std::string pointer;  // In the body.
  Change change;
  Omitted omitted = Omitted::Kept;
  std::string section;  // The place of the mapping that must be turned on for this to count; empty if there is none.

  bool is_switch() const { return key->shape->kind == Shape::Kind::Object; }

  // As in diagnostics. `base` is "spec", or the pool's path.
  std::string path_from(std::string_view base) const;

  // `value` is as the file has it, and null stays null.
  Json to_arm(const Json& value) const;

  // Fails if the key cannot say this. A switch gives true or false.
  Result<Json> from_arm(const Json& value) const;

  // What Azure has where nothing is written; null if the declaration does not say.
  Json usual_in_arm() const;
};

// A switch comes before the keys within it.
std::span<const ArmKey> arm_keys(ArmBody body);

// Null if no key lies just there.
const ArmKey* key_at(ArmBody body, std::string_view pointer);

// As the file would have them, from `spec` or from the pool. A member without a value is null.
Json as_written(const Cluster& cluster);
Json as_written(const NodePool& pool);

struct Setting {
  const ArmKey* key = nullptr;
  core::Document value;  // Of a switch, true or false. Null for a part of what is off.
};

// What a body says that keys can say too. `present` has the keys that are there already, as `as_written` gives them. A
// value for which `is_unknown` holds is passed on as it is.
std::vector<Setting> settings_in(Json body, ArmBody kind, const Json& present, bool (*is_unknown)(const Json&));

}  // namespace azkctl::config
