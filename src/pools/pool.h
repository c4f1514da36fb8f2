// Shrinking and replacing a pool, on every kind of cluster.
#pragma once

#include <memory>
#include <string>

#include "job/job.h"

namespace azkctl::pools {

// What AKS and a set of machines each do their own way. Only the one step that has a pool uses it.
class Pool {
 public:
  virtual ~Pool() = default;

  // Stops its autoscaler, and returns its count then.
  virtual Result<int> hold(const Work& work) = 0;

  // Starts its autoscaler again, since `error` means that the pool stays. Returns the error.
  virtual Error release(const Work& work, Error error) = 0;

  // Makes it as the file says. Unless the file gives a count, a new one gets this.
  virtual Result<> make(const Work& work, int count) = 0;

  // Lifts our cordons, and waits until its nodes are Ready.
  virtual Result<> await(const Work& work) = 0;

  // Drains and deletes the nodes beyond the count.
  virtual Result<> shrink(const Work& work, int count) = 0;

  // Drains and deletes it.
  virtual Result<> retire(const Work& work) = 0;
};

// Has the pool's own step take `surplus` away before it writes the lower count. Left to that count, Azure would choose
// the nodes itself, whatever runs on them.
void plan_shrinking(Job& job, const blueprint::Site& site, engine::Step& step, const std::string& name,
                    std::shared_ptr<Pool> pool, int from, int to, NodePick surplus);

enum class Condition { Absent, Current, Outdated, Broken };  // Broken: outdated, and its last operation failed.

struct Replacement {
  std::shared_ptr<Pool> pool;
  std::shared_ptr<Pool> temporary_pool;
  Condition pool_is = Condition::Outdated;
  Condition temporary_is = Condition::Absent;
  Disruption disruption;
};

// Makes the pool's own step the replacement. The new nodes are always Ready before the old ones are drained:
//
//   pool (old)  ->  pool (old) + temporary pool  ->  temporary pool  ->  temporary pool + pool  ->  pool
//
// A run that finds any of these stages goes on from it. Then `why` may be empty.
void plan_replacement(Job& job, const blueprint::Site& site, engine::Step& step, std::string why,
                      const Replacement& replacement);

std::string taken_name_refusal(const std::string& temporary_pool);

// The count that a new pool starts with, where the other has `live`.
int starting_count(const config::NodePool& pool, int live);

// Why a pool may not run this version beside that control plane, with the remedy; empty if it may:
// kubernetes.io/releases/version-skew-policy.
std::string skew_objection(const std::string& pool, const core::Version& own, const core::Version& control_plane);

}  // namespace azkctl::pools
