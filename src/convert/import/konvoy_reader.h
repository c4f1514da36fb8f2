// Reads a Konvoy file and remembers what was read, so that all the rest can be listed.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/yaml/node.h"
#include "convert/draft.h"

namespace azkctl::convert {

// Paths are dotted, from the given node. The first value of the wrong kind is kept as `error`, and reads as absent.
struct KonvoyReader {
  std::string file;
  Imported result;
  Draft draft;
  std::optional<core::Diagnostic> error;
  std::set<const yaml::Node*> used;

  Place place(const yaml::Node& node) const { return {file, node.position.line, node.position.column}; }
  void reject(const yaml::Node& node, std::string message, std::string help = {});

  // If it is absent, a Null node. This does not count as reading it.
  const yaml::Node& find(const yaml::Node& from, std::string_view path);
  std::span<const yaml::Node> items(const yaml::Node& from, std::string_view path);

  std::string text(const yaml::Node& from, std::string_view path, std::string_view fallback = {});
  int number(const yaml::Node& from, std::string_view path, int fallback);
  bool flag(const yaml::Node& from, std::string_view path, bool fallback = false);
  std::vector<std::string> texts(const yaml::Node& from, std::string_view path);

  // Lists what was not read, each with its reason. `path` is the node's.
  void list_rest(const yaml::Node& node, const std::string& path);
};

// `addons` is a list of repositories, or one.
void import_konvoy_addons(KonvoyReader& reader, const yaml::Node& addons);

}  // namespace azkctl::convert
