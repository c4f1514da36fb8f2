// An `engine::Permit`, for tests that delete something themselves.
#pragma once

#include "engine/gate.h"

namespace azkctl::support {

inline engine::Permit permit() {
  const ResourceId id("/thing");
  engine::Plan plan;
  plan.steps.add({.action = engine::Action::Delete, .effects = {{.id = id}}});
  return engine::PassedPlan::from(plan, {}).value().pass_for(0).permit(id).value();
}

}  // namespace azkctl::support
