// Kubernetes objects from the user's files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/core/json.h"

namespace azkctl::kube {

struct ObjectName {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // Empty if none is written, or the kind has none.
  std::string name;

  std::string group() const { return api_version.substr(0, api_version.contains('/') ? api_version.find('/') : 0); }
};

// As "Deployment shop/web".
std::string format_as(const ObjectName& name);

ObjectName name_of(const Json& object);

struct Manifest {
  ObjectName name;
  core::Document object;
  std::string place;        // FILE:LINE.
  bool is_implied = false;  // By a key of cluster.yaml, so that no file has it.
};

// The objects of one file's text, in its order.
Result<std::vector<Manifest>> parse_manifests(std::string_view text, const std::string& file);

// The objects that a chart renders, as Helm takes them: a repeated key's last value wins, and a hook needs no name.
Result<std::vector<Json>> parse_rendered(std::string_view text, const std::string& chart);

// The file itself, or the .yaml, .yml and .json files below a folder, in the order of their names. Links are followed.
Result<std::vector<std::filesystem::path>> files_below(const std::filesystem::path& path);

// The objects of the files below these paths. Lists are opened.
// Namespaces and custom resource definitions come first, since the others may need them.
Result<std::vector<Manifest>> load_manifests(const std::vector<std::filesystem::path>& paths);

}  // namespace azkctl::kube
