// The places of the file whose content azkctl passes on unread: `arm`, `body` and `values`.
#pragma once

#include <functional>
#include <string>

#include "base/secrets/detection.h"
#include "base/yaml/node.h"

namespace azkctl::config {

// `visit` gets each with its path, as `spec.resources[1].body`.
void for_each_opaque(yaml::Node& document, const std::function<void(yaml::Node&, const std::string&)>& visit);

// The values that a variable has put there, and those with the name or shape of a secret.
secrets::Places secrets_within(const yaml::Node& opaque);

// To YAML 1.1, `NO` is false and `0123` is octal. In `arm` and `body` this marks such words as text, unless Azure takes
// a switch there.
void type_as_azure_does(yaml::Node& document);

}  // namespace azkctl::config
