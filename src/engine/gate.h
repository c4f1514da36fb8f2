// The one gate for every deletion. Steps declare their effects, the gate judges those, and only what has passed can
// run. Whatever sends a deletion takes a Permit, which only a step that has passed can get:
//
//   Plan --gate--> PassedPlan --executor--> a Pass for each step --for what it declared--> Permit
#pragma once

#include <span>
#include <string>

#include "engine/plan.h"

namespace azkctl::engine {

// What the user has agreed to, by the command and its flags.
struct Consent {
  bool destroys = false;
  bool deletes_data = false;
  bool allows_outage = false;
};

// Why these effects may not happen, with the remedy; empty if they may.
std::string objection(std::span<const Effect> effects, Consent consent);

// As "a, b, c, d and 2 more".
std::string first_few(std::vector<std::string> names);

// Refuses each change that the gate objects to.
void judge(Plan& plan, Consent consent);

// Proof that a deletion was declared, and has passed the gate.
class Permit {
  friend class Pass;
  Permit() = default;
};

// What one step may do. It lives no longer than its PassedPlan.
class Pass {
 public:
  // Fails unless the step has declared this, or what holds it.
  Result<Permit> permit(const ResourceId& id) const;

  // The cluster may change while a prompt waits, so a step looks again just before it acts. This fails if what it has
  // `found` is refused, or loses data that the plan did not name.
  Result<> admit(std::span<const Effect> found) const;

 private:
  friend class PassedPlan;
  Pass(const Step& step, Consent consent) : step_(step), consent_(consent) {}

  const Step& step_;
  Consent consent_;
};

// A plan without a refusal, whose steps can all be reached.
class PassedPlan {
 public:
  static Result<PassedPlan> from(Plan plan, Consent consent);

  const Plan& plan() const { return plan_; }
  const Order& order() const { return order_; }
  Pass pass_for(std::size_t step) const { return {plan_.steps[step], consent_}; }

 private:
  PassedPlan(Plan plan, Order order, Consent consent)
      : plan_(std::move(plan)), order_(std::move(order)), consent_(consent) {}

  Plan plan_;
  Order order_;
  Consent consent_;
};

}  // namespace azkctl::engine
