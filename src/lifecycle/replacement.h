// Replacing a pool, on AKS and elsewhere. The new nodes are always Ready before the old ones are drained:
//
//   pool (old)  ->  pool (old) + temporary pool  ->  temporary pool  ->  temporary pool + pool  ->  pool
//
// A run that finds any of these stages goes on from it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// The pool or its temporary pool.
class Side {
 public:
  virtual ~Side() = default;

  // Stops its autoscaler, and returns its count then.
  virtual Result<int> hold(const Work& work) const = 0;

  // Starts that again, since `error` has kept it from going. Returns the error.
  virtual Error release(const Work& work, Error error) const = 0;

  // Makes it as the file says. Unless the file gives a count, a new one gets this.
  virtual Result<> make(const Work& work, int count) const = 0;

  // Lifts our cordons, and waits until its nodes are Ready.
  virtual Result<> await(const Work& work) const = 0;

  // Drains and deletes it.
  virtual Result<> retire(const Work& work) const = 0;
};

enum class Condition { Absent, Current, Outdated, Broken };  // Broken: outdated, and its last operation failed.

struct Replacement {
  std::shared_ptr<const Side> pool;
  std::shared_ptr<const Side> temporary_pool;
  Condition pool_is = Condition::Outdated;
  Condition temporary_is = Condition::Absent;
  Disruption disruption;
};

// Makes the pool's own step the replacement. `why` may be empty if only an earlier run's work is left.
void plan_replacement(Job& job, const blueprint::Site& site, engine::Step& step, std::string why,
                      const Replacement& replacement);

std::string taken_name_refusal(const std::string& temporary_pool);

// The count that a new side starts with, where the other has `live`.
int starting_count(const config::NodePool& pool, int live);

}  // namespace azkctl::lifecycle
