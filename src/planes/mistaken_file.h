// A file that has a live cluster's name, but describes another: an overlay was forgotten, or the wrong one given.
#pragma once

#include "job/job.h"

namespace azkctl::planes {

// Each adds a refusal and returns true, if the live cluster differs so.
bool refuse_other_kind(Job& job, const blueprint::Site& site);
bool refuse_other_region(Job& job, const blueprint::Site& site);

// Empty if the cluster lies where the file says, or nowhere.
std::string other_region(const engine::State& state, const blueprint::Site& site);

}  // namespace azkctl::planes
