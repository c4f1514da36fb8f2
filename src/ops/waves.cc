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

// For each step, the index of its wave in `job.waves`. A step in a management cluster that is not among the chosen ones
// belongs to the first wave that needs it.
std::vector<std::size_t> wave_indexes(const Job& job, const engine::Order& order) {
  std::map<std::string_view, std::size_t> of_owner;
  for (const auto& [index, wave] : std::views::enumerate(job.waves)) {
    for (const std::string& owner : wave.owners) of_owner[owner] = index;
  }
  std::vector<std::size_t> wave_of_step(job.steps.size(), job.waves.size() - 1);
  std::vector<std::size_t> of_others;
  for (std::size_t i = 0; i < wave_of_step.size(); ++i) {
    if (const auto found = of_owner.find(job.steps[i].resource.owner); found != of_owner.end()) {
      wave_of_step[i] = found->second;
    } else {
      of_others.push_back(i);
    }
  }
  for (std::size_t pass = 0; pass < of_others.size(); ++pass) {
    for (const std::size_t other : of_others) {
      for (const std::size_t then : order.dependants[other])
        wave_of_step[other] = std::min(wave_of_step[other], wave_of_step[then]);
    }
  }
  return wave_of_step;
}

// Clusters may share a group or a network. If such a resource belongs to a later wave and already exists, an earlier
// wave uses it as it is. If it does not exist yet, the step that needs it is refused.
void drop_waits_on_later_waves(Job& job, const engine::Order& order, const std::vector<std::size_t>& wave_of_step) {
  std::map<StepId, std::size_t> wave_of;
  for (std::size_t i = 0; i < wave_of_step.size(); ++i) wave_of.emplace(job.steps[i].key(), wave_of_step[i]);
  for (std::size_t i = 0; i < wave_of_step.size(); ++i) {
    const engine::Step& needed = job.steps[i];
    // What a management cluster does for a tenant is among its workloads, and can wait.
    const auto early = std::ranges::find_if(order.dependants[i], [&](std::size_t then) {
      return wave_of_step[then] < wave_of_step[i] && job.steps[then].phase != Phase::Workloads;
    });
    if (early == order.dependants[i].end()) continue;
    if (needed.action == engine::Action::Keep || job.state.contains(needed.id)) {
      job.steps.release(needed.key(),
                        [&](const engine::Step& step) { return wave_of.at(step.key()) >= wave_of_step[i]; });
    } else {
      engine::refuse(
          job.steps.at(job.steps[*early].key()),
          fmt::format("it needs {}, which is not created until wave {}; give this cluster that wave or a later one",
                      needed.resource.label, job.waves[wave_of_step[i]].number));
    }
  }
}

// Moves each step into the latest wave that it waits for. An example is the deletion of a group that clusters share.
void postpone_what_must_wait(const engine::Order& order, std::vector<std::size_t>& wave_of_step) {
  auto open = std::views::iota(0UZ, wave_of_step.size()) | std::ranges::to<std::vector>();
  while (!open.empty()) {
    const std::size_t first = open.back();
    open.pop_back();
    for (const std::size_t then : order.dependants[first]) {
      if (wave_of_step[then] >= wave_of_step[first]) continue;
      wave_of_step[then] = wave_of_step[first];
      open.push_back(then);
    }
  }
}

using BarrierFor = std::function<engine::Step(std::size_t index, bool follows_changes)>;

// Only a wave that has anything to do gets a step before it.
void add_barriers(Job& job, const std::vector<std::size_t>& wave_of_step, const BarrierFor& barrier_for) {
  std::vector<StepIds> members(job.waves.size());
  std::vector<bool> changes(job.waves.size());
  for (std::size_t i = 0; i < wave_of_step.size(); ++i) {
    members[wave_of_step[i]].push_back(job.steps[i].key());
    if (job.steps[i].is_change()) changes[wave_of_step[i]] = true;
  }
  StepIds earlier;
  StepIds last_barrier;
  bool follows_changes = false;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (index > 0 && changes[index]) {
      engine::Step barrier = barrier_for(index, follows_changes);
      barrier.id = barrier.resource.id = job.waves[index].barrier();
      barrier.resource.label = fmt::format("wave {}", job.waves[index].number);
      barrier.phase = Phase::Aside;
      earlier = last_barrier = {job.steps.add(std::move(barrier), earlier).key()};
    }
    for (const StepId& member : members[index]) job.steps.order(last_barrier, member);
    earlier.append_range(members[index]);
    follows_changes = follows_changes || changes[index];
  }
}

std::string length_in_words(core::Duration length) {
  return length % 1h == 0s     ? core::counted(length / 1h, "hour")
         : length % 1min == 0s ? core::counted(length / 1min, "minute")
                               : core::counted(length / 1s, "second");
}

// The task before a wave. It waits until the clusters of the earlier waves are healthy, and have stayed so.
struct HealthWatch {
  std::vector<Target> targets;
  std::vector<incluster::LocalFiles> files;
  ApplyOptions options;
  bool were_changed = false;

  // Empty if the cluster is healthy: as `status` judges, or with --infra-only as far as Azure knows.
  Result<std::string> problem_of(const Session& session, const Target& target) const {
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
    return health.state == "Succeeded" ? "its nodes cannot be read from this machine" : "it is " + health.state;
  }

  Result<std::string> first_problem(const Session& session) const {
    for (const Target& target : targets) {
      if (const std::string problem = TRY(problem_of(session, target)); !problem.empty())
        return fmt::format("{} is not healthy: {}", target.cluster.name, problem);
    }
    return "";
  }

  // A cluster can be healthy because someone has reverted the change, so it must also still match the file.
  Result<> check_for_drift(const Session& session) const {
    const Job again =
        TRY(plan_apply(session, targets, files, {.infra_only = options.infra_only, .catalog = options.catalog}));
    for (const engine::Step& step : again.steps) {
      if (step.is_known_change())
        return fail(fmt::format("{} of {} no longer matches the file", step.resource.label, step.resource.owner),
                    "`azkctl plan` shows how it differs");
    }
    return {};
  }

  // The leases are released first: people must be able to repair the clusters, and `status` ignores many problems while
  // a lease is held.
  Result<> operator()(const Work& work) const {
    constexpr auto remedy =
        "fix that cluster and run this command again, or leave the cluster out with --cluster or -l";
    core::Clock& clock = work.session.clock;
    work.leases.give_up();
    Result<> settled =
        work.wait_until(were_changed ? time_to_settle : 0min, [&] { return first_problem(work.session); });
    if (!settled && settled.error().help.empty()) settled.error().help = remedy;
    TRY(std::move(settled));
    if (options.soak > 0s) work.tell("the earlier waves must stay healthy for " + length_in_words(options.soak));
    for (const core::Time end = clock.now() + options.soak; clock.now() < end;) {
      const auto pause = std::min<core::Duration>({end - clock.now(), options.soak / 4, 30s});
      if (!clock.sleep_for(pause, work.session.stop)) return core::interrupted();
      if (std::string problem = TRY(first_problem(work.session)); !problem.empty())
        return fail(std::move(problem), remedy);
    }
    return check_for_drift(work.session);
  }
};

}  // namespace

Result<> apply_in_waves(Job& job, std::span<const Target> targets, std::span<const incluster::LocalFiles> files,
                        ApplyOptions options) {
  if (!options.infra_only) options.soak = std::max<core::Duration>(options.soak, least_soak);
  job.waves = waves_among(targets);
  if (job.waves.empty()) return {};
  const engine::Order order = TRY(job.steps.seal());
  std::vector<std::size_t> wave_of_step = wave_indexes(job, order);
  drop_waits_on_later_waves(job, order, wave_of_step);
  if (job.has(engine::Action::Refuse)) return {};
  postpone_what_must_wait(TRY(job.steps.seal()), wave_of_step);
  add_barriers(job, wave_of_step, [&](std::size_t index, bool follows_changes) {
    const int number = job.waves[index].number;
    HealthWatch watch{.options = options, .were_changed = follows_changes};
    for (const auto& [target, its_files] : std::views::zip(targets, files)) {
      if (target.cluster.wave >= number) continue;
      watch.targets.push_back(target);
      watch.files.push_back(its_files);
    }
    job.notes.add(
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
  std::vector<std::size_t> wave_of_step = wave_indexes(job, order);
  postpone_what_must_wait(order, wave_of_step);
  add_barriers(job, wave_of_step, [](std::size_t /*index*/, bool /*follows_changes*/) { return engine::Step(); });
  return {};
}

}  // namespace azkctl::ops
