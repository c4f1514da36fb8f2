#include "fit/placement/suggest.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace azkctl::placement {
namespace {

// A rule for a pool's least count never asks for more than this many further nodes.
constexpr int most_nodes_for_a_rule = 3;

double cost_of(const Choices& choices) {
  return std::ranges::fold_left(choices, 0.0, [](double sum, const PoolChoice& each) { return sum + each.cost(); });
}

// A DaemonSet counts once, however many of its pods are pending. Otherwise removing nodes would look like progress.
std::int64_t failures_in(const Outcome& outcome) {
  std::int64_t failures = std::ssize(outcome.stranded);
  for (const Batch& batch : outcome.waiting) failures += batch.pods;
  return failures;
}

bool leaves_free(int percent, const scheduler::Room& used, const scheduler::Room& whole) {
  return std::ranges::all_of(std::array{scheduler::Cpu, scheduler::Memory}, [&](auto each) {
    return static_cast<double>(used[each]) * 100 <= static_cast<double>(whole[each]) * (100 - percent);
  });
}

bool leaves_free(int percent, const Outcome& outcome, const Pool& pool) {
  scheduler::Room used{};
  scheduler::Room whole{};
  for (const int group : pool.groups()) {
    if (outcome.board.groups()[group].unreachable) continue;
    for (const auto each : {scheduler::Cpu, scheduler::Memory}) {
      whole[each] += outcome.board.groups()[group].allocatable[each] * outcome.size_of(group);
      for (const int node : outcome.board.members(group)) used[each] += outcome.board.nodes()[node].used[each];
    }
  }
  return leaves_free(percent, used, whole);
}

class Search {
 public:
  Search(const Trial& trial, const OtherSizes& others, int headroom, const Critic& critic)
      : trial_(trial),
        cluster_(*trial.cluster),
        options_(trial, others, critic, headroom > 0),
        headroom_(headroom),
        best_(options_.least()) {
    trial_.cluster = &cluster_;
    trial_.least_priority = std::numeric_limits<int>::min();
  }

  // `check` seldom objects to the cheapest choice, so the first search goes without asking it.
  Suggestion run() {
    find_sizes_that_work();
    find_counts_that_work();
    find_headroom();
    descend();
    if (options_.objections_to(best_).empty()) return answer();
    obeys_rules_ = true;
    if (!meet_rules()) {
      options_.accept_present_objections();
      if (!meet_rules()) return {.headroom = headroom_, .objection = options_.objections_to(best_).begin()->second};
    }
    descend();
    return answer();
  }

 private:
  Suggestion answer() {
    Suggestion suggestion{.cut_short = effort_left_ <= 0, .headroom = headroom_};
    const Outcome outcome = play_with(best_, false);
    for (std::size_t pool = 0; pool < best_.size(); ++pool) {
      const std::string& name = cluster_.node_pools[pool].name;
      const int count = best_[pool].count;
      const SizeChoice& size = count == 0 ? options_.sizes(pool).front() : *best_[pool].size;
      suggestion.pools.push_back({name, size.name, count, size.hourly, options_.autoscale_for(pool, count)});
      if (!leaves_free(headroom_, outcome, outcome.layout.pools[pool])) suggestion.crowded.push_back(name);
    }
    for (int number = 0; const std::int64_t pending : outcome.pending()) {
      if (pending > 0) suggestion.hopeless.push_back(format_as(trial_.roster->workloads[number]));
      ++number;
    }
    return suggestion;
  }

  const SizeChoice* largest(std::size_t pool, scheduler::Resource resource) const {
    return &*std::ranges::max_element(
        options_.sizes(pool), {}, [&](const SizeChoice& each) { return std::pair(each.room[resource], each.room); });
  }

  Outcome play_with(const Choices& choices, bool may_grow) {
    for (std::size_t pool = 0; pool < choices.size(); ++pool) {
      config::NodePool& written = cluster_.node_pools[pool];
      written.vm_size = choices[pool].size->name;
      written.count = choices[pool].count;
      written.autoscale = config::Autoscale{0, may_grow ? most_nodes_in_pool : choices[pool].count};
    }
    Outcome outcome = play(trial_);
    effort_left_ -= effort_of(outcome);
    return outcome;
  }

  std::int64_t failures_with(const Choices& choices, bool may_grow) {
    return failures_in(play_with(choices, may_grow));
  }

  std::vector<std::size_t> crowded_in(const Outcome& outcome) const {
    std::vector<std::size_t> pools;
    for (std::size_t pool = 0; headroom_ > 0 && pool < best_.size(); ++pool) {
      if (!stays_crowded_.contains(pool) && !leaves_free(headroom_, outcome, outcome.layout.pools[pool]))
        pools.push_back(pool);
    }
    return pools;
  }

  bool works(const Choices& choices) {
    if (effort_left_ <= 0) return false;
    const Outcome outcome = play_with(choices, false);
    return failures_in(outcome) <= unavoidable_ && crowded_in(outcome).empty();
  }

  std::size_t objections_to(const Choices& choices) {
    constexpr std::int64_t effort_for_a_pool = 1000;
    effort_left_ -= effort_for_a_pool * std::ssize(choices);
    return options_.objections_to(choices).size();
  }

  // Gives a pool one of its largest sizes wherever that places more.
  void find_sizes_that_work() {
    unavoidable_ = failures_with(best_, true);
    for (std::int64_t before = unavoidable_ + 1; unavoidable_ > 0 && unavoidable_ < before;) {
      before = unavoidable_;
      for (const auto resource : {scheduler::Cpu, scheduler::Memory, scheduler::Gpus, scheduler::Storage}) {
        Choices all = best_;
        for (std::size_t pool = 0; pool < best_.size(); ++pool) {
          Choices one = best_;
          all[pool].size = one[pool].size = largest(pool, resource);
          keep_if_fewer_fail(one);
        }
        keep_if_fewer_fail(all);
      }
    }
  }

  void keep_if_fewer_fail(const Choices& choices) {
    const std::int64_t failures = unavoidable_ > 0 ? failures_with(choices, true) : 0;
    if (failures >= unavoidable_) return;
    unavoidable_ = failures;
    best_ = choices;
  }

  // Nodes that are there from the start are dealt out evenly to zones and packed loosely, so more may be needed.
  void find_counts_that_work() {
    const Outcome grown = play_with(best_, true);
    for (std::size_t pool = 0; pool < best_.size(); ++pool)
      best_[pool].count = std::max(options_.floor(pool), grown.size_of(grown.layout.pools[pool]));
    std::int64_t failures = failures_with(best_, false);
    std::int64_t nodes = 0;
    for (Choices more = best_; failures > unavoidable_ && nodes < most_nodes / 2 && effort_left_ > 0;) {
      const std::int64_t before = std::exchange(nodes, 0);
      for (PoolChoice& each : more)
        nodes += each.count = std::min(each.count + (each.count / 2) + 1, most_nodes_in_pool);
      if (nodes == before) break;
      const std::int64_t fewer = failures_with(more, false);
      if (fewer < failures) std::tie(failures, best_) = std::pair(fewer, more);
    }
    unavoidable_ = failures;
  }

  // More nodes do not help a pool whose DaemonSets alone take too much of each. Larger ones may.
  void find_headroom() {
    while (headroom_ > 0) {
      const Outcome outcome = play_with(best_, false);
      unavoidable_ = failures_in(outcome);
      const std::vector<std::size_t> crowded = crowded_in(outcome);
      if (crowded.empty()) return;
      for (const std::size_t pool : crowded) {
        PoolChoice& choice = best_[pool];
        const scheduler::Room& taken = outcome.sample_of(outcome.layout.pools[pool]).node.used;
        if (choice.count < most_nodes_in_pool && leaves_free(headroom_, taken, choice.size->room)) {
          choice.count = std::min(choice.count + (choice.count / 2) + 1, most_nodes_in_pool);
        } else if (const SizeChoice* size = largest(pool, scheduler::Cpu); size != choice.size) {
          choice.size = size;
        } else {
          stays_crowded_.insert(pool);
        }
      }
    }
  }

  void descend() {
    for (double before = cost_of(best_) + 1; cost_of(best_) < before;) {
      before = cost_of(best_);
      for (std::size_t pool = 0; pool < best_.size(); ++pool) cheapen(best_, pool);
      for (std::size_t from = 0; from < best_.size(); ++from) empty_into_others(from);
    }
  }

  // Lowers a count that works to the least that does.
  void shrink(Choices& choices, std::size_t pool) {
    int enough = choices[pool].count;
    for (int too_few = options_.floor(pool) - 1; enough - too_few > 1;) {
      choices[pool].count = std::midpoint(too_few, enough);
      (works(choices) ? enough : too_few) = choices[pool].count;
    }
    choices[pool].count = enough;
  }

  // Adds the few nodes that end an objection. Returns whether none is left.
  bool pad(Choices& choices) {
    std::size_t left = objections_to(choices);
    for (std::size_t pool = 0; left > 0 && pool < choices.size(); ++pool) {
      Choices more = choices;
      for (int added = 0; left > 0 && added < most_nodes_for_a_rule; ++added) {
        ++more[pool].count;
        if (const std::size_t fewer = objections_to(more); fewer < left && works(more))
          std::tie(left, choices) = std::pair(fewer, more);
      }
    }
    return left == 0;
  }

  // A rule may ask for a few more nodes. It may also ask for fewer, because of a subnet's addresses or the tier's
  // limit, and then the largest sizes are tried.
  bool meet_rules() {
    if (pad(best_)) return true;
    for (const auto resource : {scheduler::Cpu, scheduler::Memory, scheduler::Gpus, scheduler::Disks}) {
      Choices choices = best_;
      for (std::size_t pool = 0; pool < choices.size(); ++pool) {
        Choices larger = choices;
        larger[pool].size = largest(pool, resource);
        if (works(larger)) choices = larger;
      }
      for (std::size_t pool = 0; pool < choices.size(); ++pool) shrink(choices, pool);
      if (!pad(choices)) continue;
      best_ = choices;
      return true;
    }
    return false;
  }

  // Tries each size for one pool of `choices`, at the counts that would undercut the best so far.
  void cheapen(Choices choices, std::size_t pool) {
    constexpr double least_saving = 1e-6;
    for (const SizeChoice& size : options_.sizes(pool)) {
      choices[pool] = {&size, 0};
      const double allowance = cost_of(best_) - cost_of(choices) - least_saving;
      choices[pool].count =
          static_cast<int>(std::clamp<double>(std::floor(allowance / size.price()), -1, most_nodes_in_pool));
      if (choices[pool].count < options_.floor(pool) || !works(choices)) continue;
      shrink(choices, pool);
      Choices found = choices;
      if (!obeys_rules_ || (pad(found) && cost_of(found) < cost_of(best_) - least_saving)) best_ = found;
    }
  }

  void empty_into_others(std::size_t from) {
    const SizeChoice* cheapest = &*std::ranges::min_element(options_.sizes(from), {}, &SizeChoice::price);
    for (std::size_t to = 0; to < best_.size(); ++to) {
      Choices choices = best_;
      choices[from] = {cheapest, options_.floor(from)};
      if (to != from && choices[from].cost() < best_[from].cost()) cheapen(choices, to);
    }
  }

  Trial trial_;
  config::Cluster cluster_;
  PoolOptions options_;
  int headroom_;
  Choices best_;
  std::set<std::size_t> stays_crowded_;
  bool obeys_rules_ = false;
  std::int64_t unavoidable_ = 0;
  std::int64_t effort_left_ = 30'000'000;
};

}  // namespace

Suggestion suggest(const Trial& trial, const OtherSizes& sizes, int headroom, const Critic& critic) {
  Suggestion suggestion = Search(trial, sizes, headroom, critic).run();
  const Outcome now = play_without_losses(trial);
  for (std::size_t pool = 0; pool < suggestion.pools.size(); ++pool)
    suggestion.pools[pool].nodes_now = now.size_of(now.layout.pools[pool]);
  return suggestion;
}

}  // namespace azkctl::placement
