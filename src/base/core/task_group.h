// Work that runs side by side, in step with a clock.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "base/core/clock.h"

namespace azkctl::core {

// A thread for each task: tasks spend their lives waiting for a remote side. A task may spawn others.
class TaskGroup {
 public:
  explicit TaskGroup(Clock& clock) : clock_(clock) {}
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup() { wait(); }

  void spawn(std::function<void()> task);

  // Returns when every task has ended. Only the group's owner calls it.
  void wait();

 private:
  Clock& clock_;
  std::mutex mutex_;
  std::condition_variable all_ended_;
  std::list<std::jthread> threads_;  // Those at work.
  std::jthread last_ended_;          // Each that ends joins the one before, so that their stacks do not pile up.
  int running_ = 0;
  bool awaited_ = false;
};

// Calls `task` with each index below `count`, on at most `most_at_once` threads. Returns when all calls have ended.
void for_each_index(Clock& clock, std::size_t count, std::size_t most_at_once,
                    const std::function<void(std::size_t)>& task);

}  // namespace azkctl::core
