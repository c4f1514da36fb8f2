// What a change does to one workload.
#pragma once

#include <string>
#include <string_view>

namespace azkctl::rehearsal {

// From the best to the worst.
enum class Verdict {
  Fine,
  Gap,    // No pod is ready while those that take their places start.
  Waits,  // A pod has no place until a node comes, or comes back.
  NoPlaceAtRestart,
  NoPlace,
  Stuck  // A pod of it keeps a drain from finishing.
};
std::string_view format_as(Verdict verdict);

struct Finding {
  std::string cluster;
  std::string kind;
  std::string namespace_name;
  std::string name;

  int ready = 0;  // Before the change.
  int fewest_ready = 0;
  int moves = 0;  // Of the pod that moves most often.

  Verdict verdict = Verdict::Fine;
  bool is_outage = false;
  bool is_by_chance = false;         // Only some orders of nodes and pods, or some ties, lead to it.
  bool follows_stuck_drain = false;  // It happens only after an earlier stuck drain has been fixed.
  int step = 0;                      // Of the move that causes it.
  std::string node;                  // At which a drain sticks.
  std::string reason;
  std::string remedy;

  std::string title() const;  // As "Deployment shop/web".

  // With the title, the figures and the reason.
  std::string sentence() const;
};

}  // namespace azkctl::rehearsal
