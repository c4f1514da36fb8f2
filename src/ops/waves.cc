#include "ops/waves.h"

#include <ranges>

#include <fmt/format.h>

#include "ops/apply.h"
#include "ops/status.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

using namespace std::chrono_literals;

// Pods are still starting when the last step of a cluster ends.
constexpr auto time_to_settle = 5min;

// `status` tells of a pod without a node only after five seconds.
constexpr auto least_soak = 15s;

std::vector<engine::Wave> waves_among(std::span<const Target> targets) {
  std::map<int, std::vector<std::string>> owners;
  for (const Target& target : targets) owners[target.cluster.wave].push_back(target.site().owner);
  std::vector<engine::Wave> waves;
  for (const auto& [number, members] : owners) {
    if (owners.size() > 1) waves.push_back({number, members});
  }
  return waves;
}

// For each step, the place of its wave in `job.waves`. A step in a management cluster that is not among the chosen ones
// has the turn of the first that needs it.
std::vector<std::size_t> turns_of(const Job& job, const engine::Order& order) {
  std::map<std::string_view, std::size_t> of_owner;
  for (const auto& [turn, wave] : std::views::enumerate(job.waves)) {
    for (const std::string& owner : wave.owners) of_owner[owner] = turn;
  }
  std::vector<std::size_t> turns(job.steps.size(), job.waves.size() - 1);
  std::vector<std::size_t> of_others;
  for (std::size_t i = 0; i < turns.size(); ++i) {
    if (const auto found = of_owner.find(job.steps[i].resource.owner); found != of_owner.end()) {
      turns[i] = found->second;
    } else {
      of_others.push_back(i);
    }
  }
  for (std::size_t pass = 0; pass < of_others.size(); ++pass) {
    for (const std::size_t other : of_others) {
      for (const std::size_t then : order.dependants[other]) turns[other] = std::min(turns[other], turns[then]);
    }
  }
  return turns;
}

// Clusters may share a group or a network. What a later wave has and only changes, an earlier one takes as it is.
void untie_earlier_waves(Job& job, const engine::Order& order, const std::vector<std::size_t>& turns) {
  std::map<StepId, std::size_t> turn_of;
  for (std::size_t i = 0; i < turns.size(); ++i) turn_of.emplace(job.steps[i].key(), turns[i]);
  for (std::size_t i = 0; i < turns.size(); ++i) {
    const engine::Step& needed = job.steps[i];
    // What a management cluster does for a tenant is among its workloads, and can wait.
    const auto early = std::ranges::find_if(order.dependants[i], [&](std::size_t then) {
      return turns[then] < turns[i] && job.steps[then].phase != Phase::Workloads;
    });
    if (early == order.dependants[i].end()) continue;
    if (needed.action == engine::Action::Keep || job.state.contains(needed.id)) {
      job.steps.release(needed.key(), [&](const engine::Step& step) { return turn_of.at(step.key()) >= turns[i]; });
    } else {
      engine::refuse(
          job.steps.at(job.steps[*early].key()),
          fmt::format("it needs {}, which comes only with wave {}; give its cluster that wave or a later one",
                      needed.resource.label, job.waves[turns[i]].number));
    }
  }
}

// As the deletion of a group that clusters share.
void postpone_what_must_wait(const engine::Order& order, std::vector<std::size_t>& turns) {
  auto open = std::views::iota(0UZ, turns.size()) | std::ranges::to<std::vector>();
  while (!open.empty()) {
    const std::size_t first = open.back();
    open.pop_back();
    for (const std::size_t then : order.dependants[first]) {
      if (turns[then] >= turns[first]) continue;
      turns[then] = turns[first];
      open.push_back(then);
    }
  }
}

using BarrierFor = std::function<engine::Step(std::size_t turn, bool follows_changes)>;

// Only a wave that has anything to do gets a step before it.
void add_barriers(Job& job, const std::vector<std::size_t>& turns, const BarrierFor& barrier_for) {
  std::vector<StepIds> members(job.waves.size());
  std::vector<bool> changes(job.waves.size());
  for (std::size_t i = 0; i < turns.size(); ++i) {
    members[turns[i]].push_back(job.steps[i].key());
    if (job.steps[i].is_change()) changes[turns[i]] = true;
  }
  StepIds earlier;
  StepIds last_barrier;
  bool follows_changes = false;
  for (std::size_t turn = 0; turn < members.size(); ++turn) {
    if (turn > 0 && changes[turn]) {
      engine::Step barrier = barrier_for(turn, follows_changes);
      barrier.id = barrier.resource.id = job.waves[turn].barrier();
      barrier.resource.label = fmt::format("wave {}", job.waves[turn].number);
      barrier.phase = Phase::Aside;
      earlier = last_barrier = {job.steps.add(std::move(barrier), earlier).key()};
    }
    for (const StepId& member : members[turn]) job.steps.order(last_barrier, member);
    earlier.append_range(members[turn]);
    follows_changes = follows_changes || changes[turn];
  }
}

std::string length_in_words(core::Duration length) {
  return length % 1h == 0s     ? core::counted(length / 1h, "hour")
         : length % 1min == 0s ? core::counted(length / 1min, "minute")
                               : core::counted(length / 1s, "second");
}

// The clusters that must be well before a wave starts.
struct Watch {
  std::vector<Target> targets;
  std::vector<incluster::LocalFiles> files;
  ApplyOptions options;
  bool were_changed = false;

  // Empty if it is well: as `status` judges, or with --infra-only as far as Azure knows.
  Result<std::string> trouble_of(const Session& session, const Target& target) const {
    planes::Health health{.name = target.cluster.name, .id = target.site().id, .state = "Absent"};
    if (options.infra_only) {
      TRY(planes::plane_of(target.cluster).describe(session, target, health));
      const auto failed = std::ranges::find(health.pools, "Failed", &planes::PoolHealth::state);
      if (failed != health.pools.end()) return fmt::format("pool {} is Failed", failed->name);
      return std::ranges::contains(config::words("Absent", "Failed", "Stopped"), health.state) ? "it is " + health.state
                                                                                               : "";
    }
    health = TRY(examine_health(session, target, options.catalog));
    if (!health.problems.empty()) return health.problems.front();
    if (!health.nodes.empty()) return "";
    return health.state == "Succeeded" ? "its nodes cannot be seen from here" : "it is " + health.state;
  }

  Result<std::string> first_trouble(const Session& session) const {
    for (const Target& target : targets) {
      if (const std::string trouble = TRY(trouble_of(session, target)); !trouble.empty())
        return fmt::format("{} is not healthy: {}", target.cluster.name, trouble);
    }
    return "";
  }

  // Their health says nothing of a change that has been taken back.
  Result<> check_that_they_match_the_file(const Session& session) const {
    const Job again =
        TRY(plan_apply(session, targets, files, {.infra_only = options.infra_only, .catalog = options.catalog}));
    for (const engine::Step& step : again.steps) {
      if (step.is_change() && step.action != engine::Action::Unknown)
        return fail(fmt::format("{} of {} no longer matches the file", step.resource.label, step.resource.owner),
                    "`azkctl plan` shows how it differs");
    }
    return {};
  }

  // Their leases are freed first: people must be able to mend them, and `status` excuses much while one is held.
  Result<> operator()(const Work& work) const {
    constexpr auto remedy = "mend it and run this again; --cluster or -l leaves it out";
    core::Clock& clock = work.session.clock;
    work.leases.give_up();
    Result<> settled =
        work.wait_until(were_changed ? time_to_settle : 0min, [&] { return first_trouble(work.session); });
    if (!settled && settled.error().help.empty()) settled.error().help = remedy;
    TRY(std::move(settled));
    if (options.soak > 0s) work.tell("the earlier waves must stay healthy for " + length_in_words(options.soak));
    for (const core::Time end = clock.now() + options.soak; clock.now() < end;) {
      const auto pause = std::min<core::Duration>({end - clock.now(), options.soak / 4, 30s});
      if (!clock.sleep_for(pause, work.session.stop)) return core::interrupted();
      if (std::string trouble = TRY(first_trouble(work.session)); !trouble.empty())
        return fail(std::move(trouble), remedy);
    }
    return check_that_they_match_the_file(work.session);
  }
};

}  // namespace

Result<> apply_in_waves(Job& job, std::span<const Target> targets, std::span<const incluster::LocalFiles> files,
                        ApplyOptions options) {
  if (!options.infra_only) options.soak = std::max<core::Duration>(options.soak, least_soak);
  job.waves = waves_among(targets);
  if (job.waves.empty()) return {};
  const engine::Order order = TRY(job.steps.seal());
  std::vector<std::size_t> turns = turns_of(job, order);
  untie_earlier_waves(job, order, turns);
  if (job.has(engine::Action::Refuse)) return {};
  postpone_what_must_wait(TRY(job.steps.seal()), turns);
  add_barriers(job, turns, [&](std::size_t turn, bool follows_changes) {
    const int number = job.waves[turn].number;
    Watch watch{.options = options, .were_changed = follows_changes};
    for (const auto& [target, its_files] : std::views::zip(targets, files)) {
      if (target.cluster.wave >= number) continue;
      watch.targets.push_back(target);
      watch.files.push_back(its_files);
    }
    job.notes.push_back(
        fmt::format("wave {} starts once the earlier ones are applied and {}", number,
                    options.soak > 0s ? "have been healthy for " + length_in_words(options.soak) : "healthy"));
    return engine::Step{.action = engine::Action::Confirm, .task = std::move(watch)};
  });
  return {};
}

Result<> destroy_in_waves(Job& job, std::span<const Target> targets) {
  job.waves = waves_among(targets);
  if (job.waves.empty()) return {};
  std::ranges::reverse(job.waves);
  const engine::Order order = TRY(job.steps.seal());
  std::vector<std::size_t> turns = turns_of(job, order);
  postpone_what_must_wait(order, turns);
  add_barriers(job, turns, [](std::size_t /*turn*/, bool /*follows_changes*/) { return engine::Step(); });
  return {};
}

}  // namespace azkctl::ops
