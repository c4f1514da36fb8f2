// What is lost with a Kubernetes object, be it a manifest's or a chart's.
#pragma once

#include <functional>

#include "clients/kube/contents.h"
#include "engine/effect.h"

namespace azkctl::incluster {

using ObjectChoice = std::function<bool(const Json&)>;

// As "Secret db in shop".
std::string in_words(const Json& object);

// Storage is data wherever it is: the object itself, what it owns, or what lies in it. So is a custom object with a
// finalizer. Whatever else a namespace or a definition holds is someone else's, unless `is_ours`.
Result<engine::Effects> object_losses(const kube::Client& client, const Json& object, const kube::ClaimsByOwner& claims,
                                      const ObjectChoice& is_ours);

// The claims that a StatefulSet's controller deletes when `live` becomes `wanted`. None for any other kind.
Result<engine::Effects> scale_down_losses(const kube::Client& client, const Json& live, const Json& wanted);

// A claim may be reached in several ways.
void drop_repeats(engine::Effects& effects);

}  // namespace azkctl::incluster
