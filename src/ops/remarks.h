// What a plan says beyond its changes, before any step is added to those of the resources.
#pragma once

#include "job/job.h"

namespace azkctl::ops {

// The pools in a cluster's create request take no time of their own.
void estimate_durations(engine::Plan& plan);

// Warns of changes that hurt more than they look, and rewords the refusal of what has a fixed name.
void add_remarks(Job& job);

// A cluster that is refused as a whole would otherwise repeat its refusal for each of its pools.
void drop_what_follows_refusals(Job& job);

}  // namespace azkctl::ops
