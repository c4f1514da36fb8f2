// Text to documents, as lenient as `kubectl apply`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml/node.h"

namespace azkctl::workload {

// An object or a List. For one from an API server, `yaml::from_json` gives the root.
struct Document {
  std::string file;
  yaml::Node root;
  std::string namespace_name;  // Of its objects that name none. Empty: the platform's default.
  bool is_fallback = false;    // An object of the same name in an ordinary document silently replaces its own.
};

// Room for `kubectl get -o yaml` of some ten thousand pods.
inline constexpr std::size_t largest_manifest = std::size_t{128} << 20U;

// The documents of a UTF-8 text: YAML, JSON, or JSON objects one after another. What is wrong is added to `findings`.
std::vector<Document> parse_documents(std::string_view text, const std::string& file,
                                      std::vector<core::Diagnostic>& findings);

}  // namespace azkctl::workload
