#include "base/yaml/node.h"

namespace azkctl::yaml {

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &found->value;
}

Node* Node::find(std::string_view key) {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &found->value;
}

std::string Node::text_of(std::string_view key) const {
  const Node* value = find(key);
  return value != nullptr && value->kind == Kind::Scalar ? value->text : "";
}

Node& Node::set(std::string_view key, Node value) {
  kind = Kind::Mapping;
  if (Node* existing = find(key)) return *existing = std::move(value);
  entries.push_back({.key = std::string(key), .value = std::move(value)});
  return entries.back().value;
}

void Node::erase(std::string_view key) {
  std::erase_if(entries, [&](const Entry& entry) { return entry.key == key; });
}

}  // namespace azkctl::yaml
