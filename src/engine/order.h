// Which steps of a plan wait for which.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/plan.h"

namespace azkctl::engine {

// By the steps' places in the plan.
struct Order {
  std::vector<int> unmet;  // How many each waits for.
  std::vector<std::vector<std::size_t>> dependants;
};
Order order_of(const Plan& plan);

// Fails if two steps have one id, if one waits for a step that is missing, or if some wait in a circle.
Result<> check_order(const Plan& plan);

}  // namespace azkctl::engine
