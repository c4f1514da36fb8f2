#include "fit/rehearsal/play.h"

#include <functional>
#include <set>

#include "fit/rehearsal/growth.h"

namespace azkctl::rehearsal {
namespace {

using Hosts = std::vector<int>;
using Wait = Notes::Wait;

// AKS's upgrade of one pool.
struct Rollout {
  int move = 0;
  int pool = 0;
  int most = 0;  // For its autoscaler, afterwards.
  std::ptrdiff_t at_once = 1;
  Hosts old;
  Hosts surge;

  bool is_over() const { return old.empty() && surge.empty(); }

  Hosts next_batch() {
    if (old.empty()) return std::exchange(surge, {});
    Hosts batch(old.begin(), old.begin() + std::min(at_once, std::ssize(old)));
    old.erase(old.begin(), old.begin() + std::ssize(batch));
    return batch;
  }
};

class Play {
 public:
  Play(const Setup& setup, std::span<const Move> moves, unsigned seed)
      : setup_(setup), moves_(moves), seed_(seed), stage_(setup, seed), notes_(stage_, moves), growth_(stage_) {}

  Played run() && {
    for (number_ = 0; number_ < std::ssize(moves_); ++number_) {
      const std::optional<int> pool = setup_.scene.find_pool(move().pool);
      stage_.begin_move(number_);
      if (pool || move().nodes) make_move(pool.value_or(-1));
      stage_.schedule();
      // Growing, and changing the labels and taints of several pools, happen side by side and make no pod wait.
      if (move().kind == Move::Kind::Grow || (move().kind == Move::Kind::Relabel && is_next(Move::Kind::Relabel)))
        continue;
      await_autoscaler();
      notes_.waits(Wait::Long);
    }
    notes_.ended();
    if (std::ranges::any_of(moves_, changes_for_good)) restart_pods();
    return {std::move(notes_).by_owner(), growth_.grown(), stage_.effort()};
  }

 private:
  const Move& move() const { return moves_[number_]; }
  bool is_next(Move::Kind kind) const { return number_ + 1 < std::ssize(moves_) && moves_[number_ + 1].kind == kind; }
  static bool changes_for_good(const Move& move) {
    return move.kind == Move::Kind::Relabel || move.kind == Move::Kind::Remove;
  }

  void make_move(int pool) {
    switch (move().kind) {
      case Move::Kind::Grow:
        growth_.grow(pool, move().count.value_or(0));
        growth_.allow(pool, move().most);
        return;
      case Move::Kind::Relabel:
        for (const int host : stage_.hosts_of(pool)) stage_.relabel(host);
        return;
      case Move::Kind::Remove: shrink(pool); return;
      case Move::Kind::Upgrade: upgrade(); return;
      case Move::Kind::Renew: renew(pool); return;
      case Move::Kind::Restart: restart(pool); return;
    }
  }

  // azkctl takes the newest first. Azure's order is not documented.
  Hosts chosen(int pool) {
    Hosts hosts;
    if (move().nodes) {
      std::map<std::string_view, int> by_name;
      for (int number = 0; const Node& node : setup_.scene.nodes) by_name[node.name] = number++;
      for (const std::string& name : *move().nodes) {
        const auto found = by_name.find(name);
        if (found != by_name.end() && !stage_.hosts()[found->second].is_gone) hosts.push_back(found->second);
      }
      return hosts;
    }
    hosts = stage_.hosts_of(pool);
    if (move().kind == Move::Kind::Renew || move().count) std::ranges::reverse(hosts);
    if (move().manner.by_azure) stage_.shuffle(hosts);
    return hosts;
  }

  void shrink(int pool) {
    Hosts hosts = chosen(pool);
    hosts.resize(std::max<std::ptrdiff_t>(0, std::ssize(hosts) - move().count.value_or(0)));
    const int most = growth_.allow(pool, 0);
    retire(std::move(hosts));
    if (!move().removes_pool()) growth_.allow(pool, most);
  }

  // As pools/draining.cc does, which drains in the order of Kubernetes' list, however the nodes were chosen.
  void retire(Hosts hosts) {
    if (!move().manner.by_azure) std::ranges::sort(hosts);
    if (move().manner.drains) {
      for (const int host : hosts) stage_.set_cordon(host, true);
      const std::size_t at_once = move().manner.by_azure ? hosts.size() : hosts.size() / 10;
      for (const auto batch : hosts | std::views::chunk(std::max<std::size_t>(1, at_once)))
        drain({std::from_range, batch}, {});
      await_autoscaler();
      notes_.waits(Wait::ForNode);
    }
    for (const int host : hosts) stage_.remove(host);
    stage_.schedule();
  }

  // learn.microsoft.com/azure/aks/upgrade-conceptual. A pool's autoscaler waits meanwhile.
  Rollout begin_rollout() {
    stage_.begin_move(number_);
    Rollout rollout{.move = number_, .pool = setup_.scene.find_pool(move().pool).value_or(-1)};
    rollout.old = chosen(rollout.pool);
    const std::int64_t size = std::ssize(stage_.hosts_of(rollout.pool));
    const std::int64_t surge = std::min(move().surge.of(size), std::ssize(rollout.old));
    rollout.at_once = std::max(surge + move().unavailable.of(size), 1L);
    rollout.most = growth_.allow(rollout.pool, 0);
    rollout.surge = growth_.grow(rollout.pool, static_cast<int>(size + surge));
    return rollout;
  }

  // Pools that follow each other among the moves are upgraded side by side. As each goes at its own pace, every other
  // play takes them in turn.
  void upgrade() {
    std::vector<Rollout> rollouts{begin_rollout()};
    const auto has_next_pool = [&](const Rollout& each) { return moves_[each.move].pool == moves_[number_ + 1].pool; };
    while (seed_ % 2 == 0 && is_next(Move::Kind::Upgrade) && std::ranges::none_of(rollouts, has_next_pool)) {
      ++number_;
      rollouts.push_back(begin_rollout());
    }
    stage_.schedule();
    std::set<int> surge;
    for (const Rollout& each : rollouts) surge.insert_range(each.surge);
    while (!rollouts.empty()) {
      Hosts batch;
      for (Rollout& each : rollouts) {
        stage_.begin_move(each.move);
        for (const int host : each.next_batch()) stage_.set_cordon(batch.emplace_back(host), true);
      }
      drain(batch, [&](int host) { surge.contains(host) ? stage_.remove(host) : reimage(host); });
      std::erase_if(rollouts, [&](const Rollout& each) {
        if (each.is_over()) growth_.allow(each.pool, each.most);
        return each.is_over();
      });
    }
  }

  // Its Node is deleted, and registers anew.
  void reimage(int host) {
    stage_.remove(host);
    stage_.restore(host, growth_.fresh_type_like(stage_.hosts()[host].type));
  }

  // As planes/machines/renewal.cc does.
  void renew(int pool) {
    const Hosts old = chosen(pool);
    const int count = move().count.value_or(static_cast<int>(stage_.hosts_of(pool).size()));
    for (const auto batch : old | std::views::chunk(std::max(move().surge.of(count), 1L))) {
      growth_.grow(pool, count + static_cast<int>(batch.size()));
      stage_.schedule();
      retire({std::from_range, batch});
    }
    growth_.grow(pool, count);
  }

  void restart(int pool) {
    if (!move().manner.drains) return;
    for (const int host : chosen(pool)) {
      stage_.set_cordon(host, true);
      drain({host}, [&](int emptied) { stage_.set_cordon(emptied, false); });
    }
  }

  bool is_held(int pod) const {
    const Manner& manner = moves_[stage_.hosts()[stage_.pods()[pod].host].changed_by].manner;
    const workload::Workload& workload = stage_.workload_of(pod);
    return (manner.heeds_pins && setup_.scene.pods[pod].is_pinned) ||
           (workload.is_bare() && !manner.by_azure && !manner.may_lose_bare_pods) ||
           (manner.heeds_budgets && stage_.refusal_of(pod) != Refusal::None);
  }

  // All that may leave do so at once, and the next only when the new ones are ready. `finish` is called for each
  // node as soon as it is empty. A pod that tolerates the cordon may come back meanwhile, and is left alone.
  void drain(Hosts hosts, const std::function<void(int)>& finish) {
    std::vector<std::pair<int, int>> staying;  // Pods, each with its number of moves.
    for (const int pod : residents_of(hosts)) staying.emplace_back(pod, stage_.pods()[pod].moves);
    while (!staying.empty() || (finish && !hosts.empty())) {
      const std::size_t left =
          std::erase_if(staying, [&](const auto& each) { return has_left(each.first, each.second); });
      if (stage_.schedule() || left > 0) continue;
      if ((!staying.empty() || finish) && await_autoscaler()) continue;
      const std::vector<int> held(std::from_range, staying | std::views::keys);
      if (!finish || !finish_empty(hosts, held, finish)) force_drain(held);
    }
  }

  std::vector<int> residents_of(const Hosts& hosts) {
    std::vector<int> pods;
    for (const int host : hosts) pods.append_range(stage_.hosts()[host].pods);
    std::erase_if(pods, [&](int pod) { return stage_.workload_of(pod).is_daemon(); });
    stage_.shuffle(pods);
    return pods;
  }

  // Tries to evict the pod, unless it has moved since the drain began.
  bool has_left(int pod, int moves) {
    if (stage_.pods()[pod].moves > moves) return true;
    if (is_held(pod)) return false;
    stage_.evict(pod);
    return true;
  }

  // Returns whether any was empty.
  bool finish_empty(Hosts& hosts, std::span<const int> held, const std::function<void(int)>& finish) {
    std::set<int> occupied;
    for (const int pod : held) occupied.insert(stage_.pods()[pod].host);
    if (occupied.size() == hosts.size()) return false;
    notes_.waits(Wait::ForNode);
    for (const int host : hosts) {
      if (!occupied.contains(host)) finish(host);
    }
    hosts.assign_range(occupied);
    stage_.schedule();
    return true;
  }

  // The play goes on as if the drain had been helped, so that one rehearsal finds all that is wrong.
  void force_drain(std::span<const int> held) {
    notes_.stuck(held);
    for (const int pod : held) {
      const int host = stage_.pods()[pod].host;
      if (host != no_node && stage_.hosts()[host].is_cordoned) stage_.evict(pod);
      stage_.schedule();
    }
  }

  bool await_autoscaler() {
    if (stage_.waiting().empty()) return false;
    notes_.waits(Wait::ForAutoscaler);
    return growth_.autoscale();
  }

  // Restarts every pod, to find those that their own node would no longer take.
  void restart_pods() {
    for (int pod = 0; pod < std::ssize(setup_.scene.pods); ++pod) {
      const int host = stage_.pods()[pod].host;
      if (host == no_node || stage_.workload_of(pod).is_bare()) continue;
      const int changed_by = stage_.hosts()[host].changed_by;
      stage_.begin_move(changed_by >= 0 ? changed_by : last_for_good());
      stage_.restart(pod);
    }
    stage_.schedule();
    growth_.autoscale();
    notes_.restarted();
  }

  int last_for_good() const {
    return static_cast<int>(std::ranges::find_last_if(moves_, changes_for_good).begin() - moves_.begin());
  }

  const Setup& setup_;
  std::span<const Move> moves_;
  unsigned seed_;
  int number_ = 0;  // Of the move that is being made.
  Stage stage_;
  Notes notes_;
  Growth growth_;
};

}  // namespace

Played play(const Setup& setup, std::span<const Move> moves, unsigned seed) { return Play(setup, moves, seed).run(); }

}  // namespace azkctl::rehearsal
