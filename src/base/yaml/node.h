// A YAML document as a tree that remembers where each part was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"

namespace azkctl::yaml {

enum class Kind { Null, Scalar, Sequence, Mapping };

// Whether a scalar had variables. config/variables.h sets this; the parser leaves it None.
enum class Filling : std::uint8_t { None, Filled, Undeclared };

struct Entry;

// Scalars stay text, so that the reader's field decides what `1.30` is. Aliases and merge keys are already expanded.
struct Node {
  Kind kind = Kind::Null;
  bool quoted = false;  // In quotes, a block or tagged !!str: text, whatever it looks like.
  Filling filling = Filling::None;
  core::Position position;
  std::string text;
  std::vector<Node> items;
  std::vector<Entry> entries;  // In written order, with no key twice.

  // The value of a mapping's key, or null.
  const Node* find(std::string_view key) const;
  Node* find(std::string_view key);

  // The text of a mapping's key, or "".
  std::string text_of(std::string_view key) const;

  // Replaces the key's value, or adds it at the end.
  Node& set(std::string_view key, Node value);

  // Does nothing if the key is not there.
  void erase(std::string_view key);
};

struct Entry {
  std::string key;
  core::Position position;
  Node value;
};

inline Node text_node(std::string text) { return {.kind = Kind::Scalar, .quoted = true, .text = std::move(text)}; }

}  // namespace azkctl::yaml
