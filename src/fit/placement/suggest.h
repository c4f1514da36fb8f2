// The cheapest size and count for each pool that places everything.
#pragma once

#include "fit/placement/choices.h"

namespace azkctl::placement {

struct SuggestedPool {
  std::string name;
  std::string vm_size;
  int count = 0;
  std::optional<double> hourly;  // Of one node with its disks.
  std::optional<config::Autoscale> autoscale;
  int nodes_now = 0;  // With the file as it is, and before any loss.
};

struct Suggestion {
  std::vector<SuggestedPool> pools;   // One for each of the file's, unless there is an objection.
  std::vector<std::string> hopeless;  // The workloads that no size or count helps.
  bool cut_short = false;             // The search ran out of effort, so something cheaper may exist.
  int headroom = 0;
  std::vector<std::string> crowded;           // The pools to which no size or count gives the headroom.
  std::optional<core::Diagnostic> objection;  // What `check` would say of every answer that was found.
};

// The suggestion has been played with fixed counts. No change to one pool makes it cheaper, nor does emptying one
// pool into another; a change to several at once might. It leaves `headroom` percent of each pool's CPU and memory
// unrequested, also after the trial's losses, and `check` finds nothing new in it.
Suggestion suggest(const Trial& trial, const OtherSizes& sizes, int headroom, const Critic& critic);

}  // namespace azkctl::placement
