// A plan's steps, and which wait for which. Only the graph holds that, and it checks it before anything runs.
#pragma once

#include <deque>
#include <map>

#include "engine/step.h"

namespace azkctl::engine {

// By the steps' places in their graph.
struct Order {
  std::vector<int> unmet;  // How many each waits for.
  std::vector<std::vector<std::size_t>> dependants;
};

// A step waits for what its resource needs, for the phases before its own, and for the steps that it is told to follow.
// It is a range of its steps, in the order in which plans list them. Only `add_before` and `erase_if` move them.
class StepGraph {
 public:
  Step& add(Step step, const StepIds& after = {}, Task task = {});
  Step& add_before(const StepId& later, Step step, const StepIds& after, Task task);  // Only the listing differs.

  // Has `then` follow each of `first`. Either may be added later.
  void order(const StepIds& first, const StepId& then);

  // Lets the steps that wait for this one go ahead without it, but for those that are `held`.
  void release(const StepId& first, const std::function<bool(const Step&)>& held);

  // What waited for them no longer does.
  void erase_if(const std::function<bool(const Step&)>& goes);

  // By its declared id, or else by its real one. `find` may return null, and `at` is for a step that must be there.
  const Step* find(const StepId& id) const;
  Step* find(const StepId& id) { return const_cast<Step*>(std::as_const(*this).find(id)); }
  Step& at(const StepId& id) { return steps_.at(place_of(id)); }
  StepIds planned(StepIds candidates) const;  // Those that are there.

  // Fails if two steps have one id, if an order names a step that is missing, or if some wait in a circle.
  Result<Order> seal() const;

  auto begin(this auto& graph) { return graph.steps_.begin(); }
  auto end(this auto& graph) { return graph.steps_.end(); }
  std::size_t size() const { return steps_.size(); }
  const Step& operator[](std::size_t place) const { return steps_.at(place); }

 private:
  struct Wait {
    StepId first;
    bool is_a_need = false;
  };

  std::size_t place_of(const StepId& id) const;  // `size()` if it has none.
  void note_place(std::size_t place);
  void note_places();
  Result<Order> resolve_waits() const;

  std::deque<Step> steps_;
  std::map<StepId, std::size_t> declared_;
  std::map<StepId, std::size_t> real_;
  std::map<StepId, std::vector<Wait>> waits_;
};

}  // namespace azkctl::engine
