// The cluster during one play, with what Kubernetes does there by itself: scheduling, preemption and the budgets.
#pragma once

#include "fit/rehearsal/setup.h"
#include "fit/scheduler/sampler.h"

namespace azkctl::rehearsal {

// A node. It keeps its number here, though the board gives it a new one for every change of its labels or taints.
struct Host {
  std::string name;
  int type = 0;
  int on_board = 0;
  bool is_cordoned = false;
  bool is_gone = false;
  int changed_by = -1;  // The last move that has cordoned, relabelled or tainted it.
  std::vector<int> pods;
};

// A pod, and then each that takes its place.
struct Replica {
  int workload = 0;
  int host = no_node;
  bool is_up = false;  // It counts as ready.
  int moves = 0;
  int left = no_node;  // Its last host,
  int moved_by = -1;   // and the move that took it from there.
};

// Why the eviction API refuses a pod.
enum class Refusal { None, Budget, BrokenBudget, TwoBudgets };

class Stage {
 public:
  // With a seed other than 0, chance decides every order and every tie.
  Stage(const Setup& setup, unsigned seed);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() = default;

  int add_host(int type);  // With the pods of its DaemonSets.
  void set_cordon(int host, bool is_cordoned);
  void remove(int host);             // Its pods are deleted.
  void restore(int host, int type);  // One that was removed comes back.
  void relabel(int host);            // It loses the pods that may not stay then.

  Refusal refusal_of(int pod) const;
  void evict(int pod);
  void restart(int pod);  // It leaves only if it cannot have its own node again.

  // Gives the waiting pods the nodes that there are. Returns whether any got one.
  bool schedule();

  // For a waiting pod that gets a node which the stage does not know.
  void place_elsewhere(int pod);

  // The reference is valid until the next call.
  const scheduler::Filter& filter_of(int pod);

  // Whether a waiting pod is made at all, and the scheduler looks at it.
  bool may_be_placed(int pod) const;

  // The pod of its StatefulSet that keeps it from being made, if any.
  std::optional<int> awaited_by(int pod) const;

  void shuffle(std::vector<int>& numbers);

  const Setup& setup() const { return setup_; }
  const std::vector<Host>& hosts() const { return hosts_; }
  const std::vector<Replica>& pods() const { return pods_; }
  const std::vector<int>& waiting() const { return waiting_; }
  std::vector<int> hosts_of(int pool) const;  // The oldest first.
  int size_of(int type) const { return sizes_[type]; }
  const workload::Workload& workload_of(int pod) const { return setup_.scene.workloads[pods_[pod].workload]; }
  int owner_of(int pod) const { return setup_.owner_of[pods_[pod].workload]; }
  int ready(int owner) const { return ready_[owner]; }
  int fewest_ready(int owner) const { return fewest_ready_[owner]; }
  std::int64_t ready_under(int budget) const { return ready_under_[budget]; }
  std::int64_t effort() const { return effort_; }  // In pods that were tried.

  void begin_move(int number) { move_ = number; }

 private:
  void enter(int host);
  void leave(int host);
  void start_daemons(int host);
  void settle(int pod, int host);
  void set_up(int pod, bool is_up);
  bool place(int pod);
  bool place_successor(int pod);
  std::optional<int> preempt(int pod, const scheduler::Filter& filter);
  std::vector<int> victims_on(int host, int pod, const scheduler::Filter& filter) const;
  Health health_of(int pod) const;

  const Setup& setup_;
  scheduler::Board board_;
  scheduler::Sampler sampler_{board_};
  std::optional<std::mt19937_64> chance_;
  int move_ = -1;
  std::int64_t effort_ = 0;

  std::vector<Host> hosts_;
  std::vector<int> host_on_board_;
  std::vector<int> sizes_;     // By type.
  std::vector<Replica> pods_;  // The scene's, and then those that DaemonSets make.
  std::vector<int> waiting_;

  std::vector<int> ready_;  // By owner.
  std::vector<int> fewest_ready_;
  std::vector<std::int64_t> ready_under_;  // By budget.

  std::map<std::pair<int, std::optional<std::string>>, scheduler::Filter> filters_;  // By workload and disk zone.
  std::optional<scheduler::Filter> uncached_filter_;                                 // Of a workload with one pod.
};

}  // namespace azkctl::rehearsal
