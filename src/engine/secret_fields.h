// Telling whether a field with secrets is as it should be. No mark keeps anything of a secret, so only Azure's own
// reply can show that, and what it does not show must be sent again.
#pragma once

#include "engine/resource.h"

namespace azkctl::engine {

struct SecretComparison {
  core::Document comparable;  // The field's value without the secrets that Azure does not show.
  bool differs = false;       // Azure shows another value for one.
  bool is_hidden = false;     // It does not show them all.
};
SecretComparison compare_secrets(const Field& field, const Json& live, const secrets::Places& places);

}  // namespace azkctl::engine
