// Trees to JSON, from JSON, and back to text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/json.h"
#include "base/yaml/node.h"

namespace azkctl::yaml {

// true, yes, on and their opposites, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

// Types plain scalars as kubectl does (YAML 1.1): `yes` is true and `0644` is octal.
Json to_json(const Node& node);
Node from_json(const Json& value);

// What `to_json` would make of a scalar.
bool is_text(const Node& node);
std::optional<std::int64_t> integer_of(const Node& node);

// One document in block style. Text that would read as another type is quoted.
std::string emit(const Node& node);

}  // namespace azkctl::yaml
