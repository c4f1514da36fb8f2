// The file format as data, for whatever describes it: the JSON Schema and the reference page.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/choices.h"

namespace azkctl::config {

// The control planes that honour a field or a value.
struct Planes {
  bool aks = true;
  bool kubeadm = true;
  bool hosted = true;

  bool has(Plane plane) const { return plane == Plane::Aks ? aks : plane == Plane::Kubeadm ? kubeadm : hosted; }
};
inline constexpr Planes only_aks{.kubeadm = false, .hosted = false};
inline constexpr Planes outside_aks{.aks = false};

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
};

// What the table says of a field beside its key and type.
struct About {
  std::string meaning;
  std::string fallback;  // The default, in words.
  bool required = false;
  Planes planes;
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
