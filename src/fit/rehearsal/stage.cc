#include "fit/rehearsal/stage.h"

namespace azkctl::rehearsal {

Stage::Stage(const Setup& setup, unsigned seed)
    : setup_(setup),
      board_(setup.roster, setup.groups),
      sizes_(setup.types.size()),
      ready_(setup.owners.size()),
      ready_under_(setup.kept.size()) {
  if (seed != 0) chance_.emplace(seed);
  for (const Owner& owner : setup.owners) fewest_ready_.push_back(owner.ready);
  for (const Node& node : setup.scene.nodes) hosts_.push_back({.name = node.name, .type = node.type});
  for (int number = 0; const Pod& pod : setup.scene.pods) {
    pods_.push_back({.workload = pod.workload, .host = pod.node});
    (pod.node == no_node ? waiting_ : hosts_[pod.node].pods).push_back(number);
    if (pod.node != no_node) set_up(number, true);
    ++number;
  }
  for (int host = 0; host < std::ssize(hosts_); ++host) enter(host);
  effort_ = std::ssize(pods_) + std::ssize(setup.groups);
}

int Stage::add_host(int type) {
  const std::string& pool = setup_.scene.pools[setup_.types[type].pool].name;
  hosts_.push_back({.name = "a new node of pool " + pool});
  const int host = static_cast<int>(hosts_.size()) - 1;
  restore(host, type);
  return host;
}

void Stage::set_cordon(int host, bool is_cordoned) {
  leave(host);
  hosts_[host].is_cordoned = is_cordoned;
  if (is_cordoned) hosts_[host].changed_by = move_;
  enter(host);
}

void Stage::remove(int host) {
  for (const int pod : std::vector(hosts_[host].pods)) evict(pod);
  leave(host);
  hosts_[host].is_gone = true;
}

void Stage::restore(int host, int type) {
  hosts_[host] = {.name = std::move(hosts_[host].name), .type = type};
  enter(host);
  start_daemons(host);
}

// A NoExecute taint evicts whatever the budgets say, and a DaemonSet takes its pod off a node that it no longer
// selects.
void Stage::relabel(int host) {
  const auto change = setup_.relabelled_types.find(hosts_[host].type);
  if (change == setup_.relabelled_types.end()) return;
  leave(host);
  hosts_[host].type = change->second;
  hosts_[host].changed_by = move_;
  enter(host);
  const scheduler::Group& group = setup_.types[change->second].group;
  for (const int pod : std::vector(hosts_[host].pods)) {
    const workload::Workload& workload = workload_of(pod);
    const auto newly_evicts = [&](const workload::Taint& taint) {
      return evicts(taint, workload.pod) && !std::ranges::contains(setup_.types[change->first].group.taints, taint);
    };
    if (std::ranges::any_of(group.taints, newly_evicts) ||
        (workload.is_daemon() && !match(workload.pod, group, hosts_[host].name).selected))
      evict(pod);
  }
  start_daemons(host);
}

// As pkg/registry/core/pod/storage/eviction.go of Kubernetes 1.34.
Refusal Stage::refusal_of(int pod) const {
  const std::vector<int>& budgets = setup_.budgets_of[pods_[pod].workload];
  if (budgets.empty() || health_of(pod) == Health::CannotStart) return Refusal::None;
  if (budgets.size() > 1) return Refusal::TwoBudgets;
  const Budget& budget = setup_.scene.budgets[budgets.front()];
  const std::int64_t kept = setup_.kept[budgets.front()];
  const std::int64_t spare = ready_under_[budgets.front()] - kept;
  if (!pods_[pod].is_up && (budget.evicts_unready || (spare >= 0 && kept > 0))) return Refusal::None;
  return budget.is_broken ? Refusal::BrokenBudget : spare > 0 ? Refusal::None : Refusal::Budget;
}

void Stage::evict(int pod) {
  Replica& replica = pods_[pod];
  Host& host = hosts_[replica.host];
  board_.unbind(replica.workload, host.on_board);
  sampler_.update(host.on_board);
  std::erase(host.pods, pod);
  set_up(pod, false);
  replica.left = std::exchange(replica.host, no_node);
  replica.moved_by = host.is_cordoned ? host.changed_by : move_;
  if (workload_of(pod).is_daemon()) return;
  ++replica.moves;
  waiting_.push_back(pod);
}

void Stage::restart(int pod) {
  const int host = pods_[pod].host;
  if (workload_of(pod).is_daemon()) {
    const auto runs_on = [&](int type) {
      return std::ranges::contains(setup_.fresh[Setup::group_of(type, false)].daemons, pods_[pod].workload);
    };
    if (runs_on(setup_.scene.nodes[host].type) && !runs_on(hosts_[host].type)) evict(pod);
    return;
  }
  evict(pod);
  if (filter_of(pod).obstacle(hosts_[host].on_board)) return;
  waiting_.pop_back();
  settle(pod, host);
}

bool Stage::schedule() {
  bool placed_any = false;
  for (bool placed = true; placed && !waiting_.empty(); placed_any = placed_any || placed) {
    std::vector<int> queue = std::exchange(waiting_, {});
    shuffle(queue);
    std::ranges::stable_sort(queue, std::greater(), [&](int pod) { return workload_of(pod).pod.priority; });
    std::set<int> failed;  // Workloads whose next pod would fail too.
    placed = false;
    for (const int pod : queue) {
      const bool may_try = !failed.contains(pods_[pod].workload) && may_be_placed(pod);
      if (may_try && (place(pod) || place_successor(pod))) {
        placed = true;
        continue;
      }
      waiting_.push_back(pod);
      if (may_try && !setup_.scene.pods[pod].disk_zone) failed.insert(pods_[pod].workload);
    }
  }
  return placed_any;
}

void Stage::place_elsewhere(int pod) {
  std::erase(waiting_, pod);
  set_up(pod, true);
}

const scheduler::Filter& Stage::filter_of(int pod) {
  const int workload = pods_[pod].workload;
  const std::optional<std::string>& zone = setup_.scene.pods[pod].disk_zone;
  constexpr std::size_t most_kept = 300;  // Of single pods, which in a large cluster seldom move twice.
  if (setup_.pod_counts[workload] == 1 && setup_.scene.workloads.size() > most_kept)
    return uncached_filter_.emplace(board_, workload, zone);
  scheduler::Filter& filter = filters_.try_emplace({workload, zone}, board_, workload, zone).first->second;
  filter.catch_up();
  return filter;
}

// Nothing makes a pod without a controller again.
bool Stage::may_be_placed(int pod) const {
  const workload::Workload& workload = workload_of(pod);
  return workload.pod.hold.empty() && (pods_[pod].moves == 0 || (!workload.is_bare() && !awaited_by(pod)));
}

std::optional<int> Stage::awaited_by(int pod) const {
  std::optional<int> first;
  for (auto each = setup_.scene.pods[pod].previous; each; each = setup_.scene.pods[*each].previous) {
    if (!pods_[*each].is_up) first = each;
  }
  return first;
}

void Stage::shuffle(std::vector<int>& numbers) {
  if (chance_) std::ranges::shuffle(numbers, *chance_);
}

std::vector<int> Stage::hosts_of(int pool) const {
  std::vector<int> found;
  for (int number = 0; const Host& host : hosts_) {
    if (!host.is_gone && setup_.types[host.type].pool == pool) found.push_back(number);
    ++number;
  }
  return found;
}

void Stage::enter(int host) {
  Host& entering = hosts_[host];
  entering.on_board = board_.add_node(Setup::group_of(entering.type, entering.is_cordoned), entering.name);
  host_on_board_.push_back(host);
  ++sizes_[entering.type];
  for (const int pod : entering.pods) board_.bind(pods_[pod].workload, entering.on_board);
  sampler_.update(entering.on_board);
}

void Stage::leave(int host) {
  const Host& leaving = hosts_[host];
  for (const int pod : leaving.pods) board_.unbind(pods_[pod].workload, leaving.on_board);
  --sizes_[leaving.type];
  board_.remove_node(leaving.on_board);
  sampler_.update(leaving.on_board);
}

void Stage::start_daemons(int host) {
  for (const int daemon : setup_.fresh[Setup::group_of(hosts_[host].type, false)].daemons) {
    if (std::ranges::any_of(hosts_[host].pods, [&](int pod) { return pods_[pod].workload == daemon; })) continue;
    pods_.push_back({.workload = daemon});
    settle(static_cast<int>(pods_.size()) - 1, host);
  }
}

void Stage::settle(int pod, int host) {
  pods_[pod].host = host;
  hosts_[host].pods.push_back(pod);
  board_.bind(pods_[pod].workload, hosts_[host].on_board);
  sampler_.update(hosts_[host].on_board);
  set_up(pod, true);
}

void Stage::set_up(int pod, bool is_up) {
  if (health_of(pod) > Health::Starting) return;
  const int change = is_up ? 1 : -1;
  const int owner = owner_of(pod);
  pods_[pod].is_up = is_up;
  ready_[owner] += change;
  if (!is_up) fewest_ready_[owner] = std::min(fewest_ready_[owner], ready_[owner]);
  for (const int budget : setup_.budgets_of[pods_[pod].workload]) ready_under_[budget] += change;
}

bool Stage::place(int pod) {
  ++effort_;
  const scheduler::Filter& filter = filter_of(pod);
  const std::optional<int> node = sampler_.best_node(filter, chance_ ? &*chance_ : nullptr);
  const std::optional<int> host = node ? host_on_board_[*node] : preempt(pod, filter);
  if (host) settle(pod, *host);
  return host.has_value();
}

bool Stage::place_successor(int pod) {
  const std::optional<int> successor = setup_.scene.pods[pod].successor;
  if (!successor || successor == pods_[pod].workload) return false;
  const int own = std::exchange(pods_[pod].workload, *successor);
  if (place(pod)) return true;
  pods_[pod].workload = own;
  return false;
}

// The node whose victims are of the lowest priority, and then the fewest.
std::optional<int> Stage::preempt(int pod, const scheduler::Filter& filter) {
  if (!setup_.scene.pods[pod].preempts || workload_of(pod).pod.priority <= setup_.lowest_priority) return std::nullopt;
  const auto harm = [&](const std::vector<int>& victims) {
    return std::pair(workload_of(victims.front()).pod.priority, victims.size());
  };
  std::vector<int> order(std::from_range, std::views::iota(0, static_cast<int>(hosts_.size())));
  shuffle(order);
  std::optional<int> best;
  std::vector<int> victims;
  for (const int host : order) {
    std::vector<int> found = victims_on(host, pod, filter);
    if (found.empty() || (best && harm(found) >= harm(victims))) continue;
    best = host;
    victims = std::move(found);
  }
  for (const int victim : victims) evict(victim);
  return best;
}

// By falling priority. Empty if none would help.
std::vector<int> Stage::victims_on(int host, int pod, const scheduler::Filter& filter) const {
  const int node = hosts_[host].on_board;
  if (hosts_[host].is_gone || filter.match_of(node).obstacle || filter.objection(node)) return {};
  const auto priority_of = [&](int each) { return workload_of(each).pod.priority; };
  std::vector<int> lower = hosts_[host].pods;
  std::erase_if(lower,
                [&](int each) { return priority_of(each) >= priority_of(pod) || workload_of(each).is_daemon(); });
  std::ranges::stable_sort(lower, std::greater(), priority_of);
  scheduler::Node trial = board_.nodes()[node];
  for (const int each : lower) board_.unload(pods_[each].workload, trial);
  if (filter.lack_of_room(trial)) return {};
  std::vector<int> victims;
  for (const int each : lower) {
    board_.load(pods_[each].workload, trial);
    if (!filter.lack_of_room(trial)) continue;
    board_.unload(pods_[each].workload, trial);
    victims.push_back(each);
  }
  return victims;
}

Health Stage::health_of(int pod) const {
  return pod < std::ssize(setup_.scene.pods) ? setup_.scene.pods[pod].health : Health::Ready;
}

}  // namespace azkctl::rehearsal
