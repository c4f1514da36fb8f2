// How each key of the file, and each field of an AKS cluster or pool, reaches a running cluster.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "config/arm_keys.h"

namespace azkctl::config {

// `path` is as in diagnostics, or has empty brackets.
std::optional<Change> change_of(std::string_view path, Plane plane);

// Where the pointer holds several fields, the most disruptive of their ways. None for an unknown field.
std::optional<Change> change_at(ArmBody body, std::string_view pointer);

// A field that only `arm:` or the blueprint writes, with all that lies within it.
struct OtherField {
  std::string_view path;  // As `ArmPlace::path`.
  Change change;
};
std::span<const OtherField> other_fields(ArmBody body);

}  // namespace azkctl::config
