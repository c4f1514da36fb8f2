// A field that an `arm:` patch sets counts as though the file had set the key for that field.
#pragma once

#include <optional>

#include "base/yaml/node.h"
#include "config/cluster.h"

namespace azkctl::config {

// The document with the patches' values at their keys; nothing if the patches set no key. Notes each in
// `Source::patched`. The patches themselves stay, and still override the keys in a request.
std::optional<yaml::Node> with_patched_keys(const yaml::Node& document, Cluster& cluster);

// For showing an AKS cluster's `spec`: what its patches say that a `Cluster` cannot hold. A null removes its key, and a
// value with a variable takes the key's place as it is written.
void apply_remaining_patches(yaml::Node& spec, const yaml::Node& written_spec);

}  // namespace azkctl::config
