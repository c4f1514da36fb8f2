// What differs inside a cluster, as people may see it.
#pragma once

#include <vector>

#include "engine/diff.h"

namespace azkctl::incluster {

// `applied` is the server's answer to a dry run. Its own bookkeeping is left out.
std::vector<engine::FieldChange> object_changes(Json live, Json applied);

// Of a chart's values. `places` are the secrets in `wanted`.
std::vector<engine::FieldChange> value_changes(const Json& live, const Json& wanted, const secrets::Places& places);

// What is never shown of an object: a Secret's content, free text in `env`, `args` and `data`, and anything else whose
// name or shape looks like a secret.
secrets::Places hidden_in(const Json& object);

}  // namespace azkctl::incluster
