// Runs a plan. A step starts the moment its dependencies end.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/core/clock.h"
#include "engine/gate.h"

namespace azkctl::engine {

// Carries out one step, to its end. Called from many threads.
class Driver {
 public:
  virtual ~Driver() = default;
  virtual Result<> carry_out(const Step& step, const Pass& pass) = 0;
};

enum class Fate { Done, Failed, Skipped, Interrupted };

struct Outcome {
  Fate fate = Fate::Skipped;  // Skipped: never started, as a dependency failed or the run was stopped.
  Error error;
  core::Duration elapsed{};
};

// Told of each step that runs, from many threads.
class Events {
 public:
  virtual ~Events() = default;
  virtual void started(const Step& /*step*/) {}
  virtual void progressed(const Step& /*step*/, const std::string& /*detail*/) {}
  virtual void ended(const Step& /*step*/, const Outcome& /*outcome*/) {}
};

inline constexpr int most_steps_at_once = 128;

// One outcome for each step, in the plan's order. A failure stops its dependants and lets independent work finish.
std::vector<Outcome> execute(const PassedPlan& passed, Driver& driver, Events& events, core::Clock& clock,
                             const std::stop_token& stop);

}  // namespace azkctl::engine
