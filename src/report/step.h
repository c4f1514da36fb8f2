// One step of a plan, for people.
#pragma once

#include <string>

#include "job/job.h"
#include "report/style.h"

namespace azkctl::report {

enum class Detail {
  Keys,   // The file's keys, and for a creation only the main ones.
  Fields  // Azure's fields, all of them.
};

// Puts "[dev] " before what is said of a cluster, if the plan is about several.
class ClusterNames {
 public:
  ClusterNames() = default;
  explicit ClusterNames(const engine::Plan& plan);

  std::string before(std::span<const std::string> owners, std::string_view text) const;
  std::string label_of(const engine::Step& step) const {
    return before({&step.resource.owner, 1}, step.resource.label);
  }

 private:
  bool are_several_ = false;
};

// In lower case, as the owner has it.
std::string cluster_name(std::string_view owner);

// Whether it deletes anything, or takes pods off their nodes.
bool disrupts(const Job& job, const engine::Step& step);

std::string step_text(const engine::Step& step, std::string_view label, Detail detail, const Style& style);

}  // namespace azkctl::report
