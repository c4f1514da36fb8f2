#include "base/core/task_group.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace azkctl::core {

void TaskGroup::spawn(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  ++running_;
  const auto own = threads_.emplace(threads_.end());
  *own = std::jthread([this, own, await_turn = clock_.reserve_turn(), task = std::move(task)] {
    await_turn();
    task();
    std::jthread earlier;  // Joined once the lock is released.
    const std::scoped_lock ended(mutex_);
    earlier = std::exchange(last_ended_, std::move(*own));
    threads_.erase(own);
    // The last task hands its turn to the waiter, so that simulated time cannot jump in between.
    if (--running_ == 0 && awaited_) {
      all_ended_.notify_one();
    } else {
      clock_.end_turn();
    }
  });
}

void TaskGroup::wait() {
  std::unique_lock lock(mutex_);
  if (running_ > 0) {
    awaited_ = true;
    clock_.end_turn();
    all_ended_.wait(lock, [&] { return running_ == 0; });
    awaited_ = false;
  }
  const std::jthread ended = std::move(last_ended_);
  lock.unlock();
}

void for_each_index(Clock& clock, std::size_t count, std::size_t most_at_once,
                    const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  TaskGroup tasks(clock);
  for (std::size_t thread = 0; thread < std::min(most_at_once, count); ++thread) {
    tasks.spawn([&] {
      for (std::size_t i = next++; i < count; i = next++) task(i);
    });
  }
  tasks.wait();
}

}  // namespace azkctl::core
