#include "fit/placement/obstacles.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"

namespace azkctl::placement {
namespace {

std::string lack_words(const scheduler::Filter& filter, scheduler::Resource resource, std::span<const int> nodes) {
  const scheduler::Board& board = filter.board();
  std::int64_t most_free = 0;
  std::int64_t whole = 0;
  for (const int each : nodes) {
    const scheduler::Node& node = board.nodes()[each];
    whole = board.groups()[node.group].allocatable[resource];
    most_free = std::max(most_free, whole - node.used[resource]);
  }
  if (resource == scheduler::Pods) return fmt::format("all {} pod slots (maxPods) are taken", whole);
  if (resource == scheduler::Disks)
    return fmt::format("the pod's volumes would exceed the limit of {} data disks", whole);
  return fmt::format("the pod needs {}, and at most {} of {} is free",
                     amount_words(resource, board.roster().demands[filter.workload()].need[resource]),
                     figure_of(resource, most_free), figure_of(resource, whole));
}

// The topology domain with the fewest pods, against which the skew is measured, and why it gets no more.
std::string emptiest_domain_words(const scheduler::Filter& filter, const scheduler::Tally& tally) {
  const scheduler::Board& board = filter.board();
  std::optional<int> emptiest;
  for (int node = 0; node < std::ssize(board.nodes()); ++node) {
    const scheduler::Node& state = board.nodes()[node];
    const int domain = tally.domain_of(state.group, node);
    if (domain < 0 || state.is_removed || !filter.is_open(tally, state.group, node) ||
        tally.count(domain) != tally.least())
      continue;
    if (!emptiest || (!filter.match_of(*emptiest).tolerated && filter.match_of(node).tolerated)) emptiest = node;
  }
  if (!emptiest) return {};
  const scheduler::Group& group = board.groups()[board.nodes()[*emptiest].group];
  const std::string name =
      tally.is_per_node() ? board.name_of(*emptiest) : *workload::find_label(group.labels, tally.rule().topology_key);
  std::string has = fmt::format(": '{}' has {}", name, core::counted(tally.least(), "such pod"));
  if (filter.match_of(*emptiest).tolerated) return has;
  return fmt::format("{}, and counts though it is {} (nodeTaintsPolicy: Honor leaves it out)", has,
                     group.unreachable ? "lost" : "tainted");
}

std::string rule_words(const scheduler::Filter& filter, const scheduler::Tally& tally, int group) {
  using enum scheduler::Rule::Kind;
  const scheduler::Rule& rule = tally.rule();
  const std::string pods = workload::describe(*rule.selector);
  const std::string place = tally.is_per_node() ? "node" : std::string(rule.topology_key);
  if (!tally.has_label(group)) {
    return fmt::format("there is no label {}, which the pod's {} needs", rule.topology_key,
                       rule.kind == Affinity ? "pod affinity" : "topology spread");
  }
  if (rule.kind == Affinity) {
    return fmt::format("the pod affinity needs a pod with {} in the same {}{}", pods, place,
                       tally.total() == 0 ? ", and none is placed" : "");
  }
  if (rule.kind == AntiAffinity)
    return fmt::format("the pod's anti-affinity forbids sharing a {} with a pod with {}", place, pods);
  if (rule.kind == ExistingAntiAffinity)
    return fmt::format("the anti-affinity of {} keeps the pod out of the same {}",
                       filter.board().roster().workloads[rule.carrier], place);
  const std::string spread = fmt::format("the pod's topology spread over {} would exceed maxSkew {}", rule.topology_key,
                                         rule.spread->max_skew);
  if (tally.open_domains() >= rule.spread->min_domains) return spread + emptiest_domain_words(filter, tally);
  return fmt::format("{}: minDomains is {} and the number of domains is only {}, so the lowest pod count is taken as 0",
                     spread, rule.spread->min_domains, tally.open_domains());
}

// The requirement that fails on most of the pool's groups, in words. Empty if all hold on all.
std::string unmet_words(const Outcome& outcome, const Pool& pool, const workload::Selector& selector) {
  const auto failures = [&](const workload::Requirement& requirement) {
    return std::ranges::count_if(pool.groups(), [&](int group) {
      return !admits(requirement, outcome.board.groups()[group], node_name(pool, 0));
    });
  };
  const auto worst = std::ranges::max_element(selector, {}, failures);
  if (worst == selector.end() || failures(*worst) == 0) return {};
  if (worst->key.empty()) return "an empty term, which matches no node";
  if (worst->key == workload::host_label)
    return fmt::format("{}, and the nodes are named like {}", *worst, node_name(pool, 0));
  std::set<std::string> values;
  for (const int group : pool.groups()) {
    if (const std::string* value = workload::find_label(outcome.board.groups()[group].labels, worst->key))
      values.insert(*value);
  }
  if (values.empty()) return fmt::format("{}, and the nodes have no such label", *worst);
  const bool lacks_zones = worst->key.ends_with("/zone") && outcome.layout.sites[pool.first_group].zone == 0;
  return fmt::format("{}, and the nodes have '{}'{}", *worst, fmt::join(values, "', '"),
                     lacks_zones ? ", as the pool has no zones" : "");
}

}  // namespace

std::string figure_of(scheduler::Resource resource, std::int64_t amount) {
  const bool is_size = resource == scheduler::Memory || resource == scheduler::Storage;
  return amount <= 0 ? "0"
                     : workload::amount_text(resource == scheduler::Cpu ? "cpu"
                                             : is_size                  ? "memory"
                                                                        : "",
                                             amount);
}

std::string amount_words(scheduler::Resource resource, std::int64_t amount) {
  switch (resource) {
    case scheduler::Cpu: return figure_of(resource, amount) + " CPU";
    case scheduler::Memory: return figure_of(resource, amount) + " of memory";
    case scheduler::Storage: return figure_of(resource, amount) + " of ephemeral-storage";
    case scheduler::Gpus: return core::counted(amount, "GPU");
    case scheduler::Pods: return core::counted(amount, "pod slot");
    case scheduler::Disks: break;
  }
  return core::counted(amount, "data disk");
}

std::string selector_words(const Outcome& outcome, const Pool& pool, const workload::Pod& pod) {
  if (const std::string words = unmet_words(outcome, pool, pod.node_selector); !words.empty())
    return "the pod's nodeSelector asks for " + words;
  std::vector<std::string> terms;
  for (const workload::Selector& term : pod.node_terms) terms.push_back(unmet_words(outcome, pool, term));
  return "the pod's node affinity asks for " + core::join(terms, "; or for ");
}

std::string toleration_words(const workload::Taint& taint) {
  return fmt::format("the toleration {{key: {}, {}, effect: {}}}", taint.key,
                     taint.value.empty() ? "operator: Exists" : fmt::format("value: \"{}\"", taint.value),
                     taint.effect);
}

std::string obstacle_words(const scheduler::Filter& filter, scheduler::Obstacle obstacle, std::span<const int> nodes) {
  using enum scheduler::Obstacle::Kind;
  const scheduler::Board& board = filter.board();
  const workload::Pod& pod = board.roster().workloads[filter.workload()].pod;
  switch (obstacle.kind) {
    case Unreachable: return "the zone is lost";
    case VolumeZone: return "the pod's volume is in another zone, or is tied to another node";
    case ClaimInUse: return "the pod's ReadWriteOncePod claim is in use by another pod";
    case Resource: return lack_words(filter, static_cast<scheduler::Resource>(obstacle.detail), nodes);
    case Rule: return rule_words(filter, filter.tallies()[obstacle.detail], board.nodes()[nodes.front()].group);
    case HostPort: {
      const workload::Workload& holder = board.roster().workloads[obstacle.detail];
      const auto port = std::ranges::find_first_of(pod.host_ports, holder.pod.host_ports, workload::collide);
      return fmt::format("the host port {}/{} (hostPort) is taken by {}", port->port, port->protocol, holder);
    }
    default: return "the labels are not those that the pod selects";
  }
}

std::vector<int> eligible_pools(const Outcome& outcome, const scheduler::Filter& filter) {
  const bool is_daemon = outcome.workload(filter.workload()).is_daemon();
  std::set<int> pools;
  for (const scheduler::FreshNode& fresh : outcome.fresh) {
    if (is_daemon ? std::ranges::contains(fresh.daemons, filter.workload()) : !filter.obstacle_alone(fresh))
      pools.insert(outcome.layout.sites[fresh.node.group].pool);
  }
  for (int node = 0; filter.tells_nodes_apart() && node < std::ssize(outcome.board.nodes()); ++node) {
    if (!filter.match_of(node).obstacle && !filter.lack_of_room(outcome.fresh[outcome.board.nodes()[node].group].node))
      pools.insert(outcome.site_of(node).pool);
  }
  return {pools.begin(), pools.end()};
}

bool is_selected(const Outcome& outcome, const Pool& pool, const workload::Pod& pod) {
  const int names = scheduler::names_hosts(pod) ? std::max(outcome.size_of(pool), 1) : 1;
  for (const int group : pool.groups()) {
    for (int index = 0; index < names; ++index) {
      if (scheduler::match(pod, outcome.board.groups()[group], node_name(pool, index)).selected) return true;
    }
  }
  return false;
}

}  // namespace azkctl::placement
