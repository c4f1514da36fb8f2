// What a step takes away, as data. The gate judges a plan by these alone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/core/resource_id.h"

namespace azkctl::engine {

enum class Harm {
  None,     // Ours, and known to hold no data.
  Scratch,  // A pod's emptyDir.
  Unseen,   // What the plan could not look at. The step looks when it runs, and the gate judges it then.
  Cluster,  // A cluster, a member of its etcd, or a volume whose reclaim policy is Delete.
  Data,     // Also whatever is not known to hold none.
  Foreign,  // Someone else's resource, which is deleted together with ours.
  Guard,    // A guard that the file does not lift in writing.
  Outage,   // A running workload loses its place, a drain cannot finish, or an API in use goes. `what` is a sentence.
};
std::string_view format_as(Harm harm);

struct Effect {
  Harm harm = Harm::None;
  std::string what;    // For people, as "the disk data-0". The same thing must always have the same words.
  ResourceId id;       // If set, the step may delete this and what lies within it.
  std::string remedy;  // What a refusal advises, beside any flag.

  // Whether it takes --delete-data.
  bool loses_data() const { return harm == Harm::Data || harm == Harm::Foreign; }
};
using Effects = std::vector<Effect>;

}  // namespace azkctl::engine
