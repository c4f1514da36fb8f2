#include "fit/scheduler/roster.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::scheduler {
namespace {

using workload::Pod;
using workload::PodTerm;

class RosterBuilder {
 public:
  explicit RosterBuilder(std::span<const workload::Workload> workloads)
      : roster_{.workloads = workloads, .demands = std::vector<Demand>(workloads.size())} {
    for (int each = 0; each < std::ssize(workloads); ++each) {
      for (const auto& [key, value] : pod_of(each).labels) by_label_[fmt::format("{}={}", key, value)].push_back(each);
    }
    for (int each = 0; each < std::ssize(workloads); ++each) {
      add_needs(each);
      add_rules(each);
    }
    for (Demand& demand : roster_.demands) {
      std::ranges::sort(demand.pod_sets);
      std::ranges::stable_sort(demand.rules, {}, &Rule::kind);
    }
    roster_.pod_sets = members_.size();
    roster_.claims = claims_.size();
  }

  Roster roster() && { return std::move(roster_); }

 private:
  const Pod& pod_of(int workload) const { return roster_.workloads[workload].pod; }

  void add_needs(int workload) {
    Demand& demand = roster_.demands[workload];
    for (const auto& [name, amount] : pod_of(workload).requests) demand.need[resource_named(name)] += amount;
    demand.need[Pods] = 1;
    for (const workload::Volume& volume : pod_of(workload).volumes) {
      if (volume.claim.empty()) {
        demand.need[Disks] += volume.disk ? 1 : 0;
      } else {
        demand.shared.push_back({claims_.try_emplace(volume.claim, claims_.size()).first->second, &volume});
      }
    }
  }

  void add_rules(int workload) {
    using enum Rule::Kind;
    const Pod& pod = pod_of(workload);
    const auto own = [&](Rule::Kind kind, int pod_set, const PodTerm& term) {
      roster_.demands[workload].rules.push_back({.kind = kind,
                                                 .pod_set = pod_set,
                                                 .topology_key = term.topology_key,
                                                 .selector = &term.selector,
                                                 .weight = term.weight});
    };
    for (const PodTerm& term : pod.affinity) {
      // Only a pod that meets all the terms counts for any of them.
      own(Affinity, pod_set_of(pod.affinity), term);
      carry(workload, Preferred, term, 1);
    }
    for (const PodTerm& term : pod.anti_affinity) {
      own(AntiAffinity, pod_set_of({&term, 1}), term);
      carry(workload, ExistingAntiAffinity, term, 0);
    }
    for (const PodTerm& term : pod.preferences) {
      own(Preferred, pod_set_of({&term, 1}), term);
      carry(workload, Preferred, term, term.weight);
    }
    for (const workload::Spread& spread : pod.spreads) {
      const PodTerm term{.selector = spread.selector, .namespaces = {pod.namespace_name}};
      const int pod_set = pod_set_of({&term, 1});
      roster_.demands[workload].rules.push_back({.kind = Spread,
                                                 .pod_set = pod_set,
                                                 .topology_key = spread.topology_key,
                                                 .selector = &spread.selector,
                                                 .spread = &spread});
    }
  }

  // A placed pod's term also bears on each later pod that it names.
  void carry(int carrier, Rule::Kind kind, const PodTerm& term, int weight) {
    const int named = pod_set_of({&term, 1});
    const auto [entry, is_new] = carried_.try_emplace({named, term.topology_key, weight}, members_.size());
    const int pod_set = entry->second;
    roster_.demands[carrier].pod_sets.push_back(pod_set);
    if (!is_new) return;
    members_.emplace_back();
    for (const int each : members_[named]) {
      roster_.demands[each].rules.push_back(
          {kind, pod_set, term.topology_key, &term.selector, nullptr, weight, carrier});
    }
  }

  int pod_set_of(std::span<const PodTerm> terms) {
    std::string identity;
    for (const PodTerm& term : terms) {
      identity += fmt::format("{}\n{}\n{}\n", describe(term.selector), core::join(term.namespaces, " "),
                              term.namespace_selector ? describe(*term.namespace_selector) : "");
    }
    const auto [entry, is_new] = selected_.try_emplace(identity, members_.size());
    if (!is_new) return entry->second;
    std::vector<int>& members = members_.emplace_back();
    for (const int each : candidates_for(terms.front().selector)) {
      if (!std::ranges::all_of(terms, [&](const PodTerm& term) { return selects(term, pod_of(each)); })) continue;
      members.push_back(each);
      roster_.demands[each].pod_sets.push_back(entry->second);
    }
    return entry->second;
  }

  // The workloads that have the selector's rarest label, so that it need not be tried on all.
  std::vector<int> candidates_for(const workload::Selector& selector) {
    const std::vector<int>* rarest = nullptr;
    for (const workload::Requirement& each : selector) {
      if (each.test != workload::Operator::In || each.values.size() != 1) continue;
      const std::vector<int>& having = by_label_[each.key + "=" + each.values.front()];
      if (rarest == nullptr || having.size() < rarest->size()) rarest = &having;
    }
    if (rarest != nullptr) return *rarest;
    std::vector<int> all(roster_.workloads.size());
    std::ranges::iota(all, 0);
    return all;
  }

  Roster roster_;
  std::unordered_map<std::string, std::vector<int>> by_label_;
  std::unordered_map<std::string, int> selected_;                  // Pod sets, by their terms.
  std::map<std::tuple<int, std::string_view, int>, int> carried_;  // By the named pod set, the key and the weight.
  std::vector<std::vector<int>> members_;                          // Of each selected pod set.
  std::map<std::string_view, std::size_t> claims_;
};

}  // namespace

Roster make_roster(std::span<const workload::Workload> workloads) { return RosterBuilder(workloads).roster(); }

Resource resource_named(std::string_view name) {
  return name == "cpu" ? Cpu : name == "memory" ? Memory : name == "ephemeral-storage" ? Storage : Gpus;
}

}  // namespace azkctl::scheduler
