// The file format as data, for all that follows from it: requests, import, export, the JSON Schema and the manual.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/core/result.h"
#include "config/about.h"

namespace azkctl::config {

struct Key;

struct Shape {
  enum class Kind { Text, Integer, Number, Boolean, Choice, List, Map, Object, Free };

  Kind kind = Kind::Text;
  std::string noun;                  // In words, as "an IPv4 range".
  std::vector<std::string> choices;  // Choice.
  std::optional<int> least;          // Integer.
  std::optional<int> most;
  std::shared_ptr<const Shape> element;  // List and Map.
  std::vector<Key> fields;               // Object.

  // Of the resource that a Text names by its id or as an entry of `resources`, or whose body a Free patches.
  std::string_view resource_type;

  bool is_long = false;     // A Text that may exceed `longest_value`.
  bool is_command = false;  // A Text for a shell, into which a variable may put a token.

  std::function<Result<>(std::string_view)> judge;  // Whether a single value can be read.
};

struct Key {
  std::string key;
  std::shared_ptr<const Shape> shape;
  About about;
};

// The shape of one document of a cluster.yaml.
const Shape& cluster_shape();

// The shape of a key's value, or of a list's items. Null where the format has none.
const Shape* shape_within(const Shape* outer, std::string_view key = {});

// Whether the format says nothing of what lies here.
inline bool is_free_form(const Shape* shape) { return shape == nullptr || shape->kind == Shape::Kind::Free; }

// A diagnostic's path, one key deeper.
std::string key_path(std::string_view parent, std::string_view key);

}  // namespace azkctl::config
