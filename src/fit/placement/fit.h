// Where workloads will land on the cluster that a file describes. Pure: it reads no file and asks no server.
#pragma once

#include <expected>

#include "fit/placement/suggest.h"
#include "fit/workload/document.h"

namespace azkctl::placement {

struct Question {
  const config::Cluster& cluster;
  const catalog::Catalog& catalog;
  std::span<const workload::Document> documents;
  std::string default_namespace = "default";
  OtherSizes other_sizes;  // Without them, no other size is proposed.
  std::vector<Loss> losses;
  bool peak = false;  // Each HorizontalPodAutoscaler is at its maximum.
  bool suggest = false;
  bool trace = false;
  double other_monthly = 0;  // What the cluster costs beside its nodes.
  int headroom = 0;          // This and `critic` are for a suggestion.
  Critic critic;
};

struct WorkloadFit {
  workload::Workload workload;
  std::int64_t placed = 0;
  std::int64_t pending = 0;
  std::optional<std::int64_t> survivors;  // Those that a loss leaves untouched.
  std::vector<int> eligible_pools;
  std::map<int, std::int64_t> pools;  // Its pods in each.
  std::vector<std::string> reasons;
};

struct PoolFit {
  Pool pool;
  int nodes = 0;  // This and the two sums leave out the unreachable nodes.
  scheduler::Room allocatable{};
  scheduler::Room used{};
};

struct NodeFit {
  std::string name;
  int group = 0;
  bool added = false;  // By the autoscaler.
  scheduler::Room used{};
  std::vector<std::pair<int, int>> pods;  // A workload, and how many of its pods.
};

// The cluster with each HorizontalPodAutoscaler at its maximum.
struct Peak {
  std::vector<int> nodes;             // By pool.
  std::vector<std::int64_t> pending;  // By workload.
};

// Pools, groups, nodes and workloads refer to each other by their places in these lists.
struct Fit {
  std::string cluster;
  std::vector<Loss> losses;
  std::vector<WorkloadFit> workloads;  // The system's first.
  std::vector<PoolFit> pools;
  std::vector<scheduler::Group> groups;
  std::vector<Site> sites;  // One for each group.
  std::vector<NodeFit> nodes;
  std::vector<workload::Budget> budgets;
  std::optional<Peak> peak;
  std::optional<Suggestion> suggestion;
  std::optional<std::vector<Step>> trace;
  std::vector<core::Diagnostic> diagnostics;  // No errors.
  double other_monthly = 0;                   // As in the question.

  std::vector<std::string> uncounted;  // What may make further pods, as "HelmRelease shop/web".

  // Of the user's pods.
  std::int64_t placed() const;
  std::int64_t pending() const;
};

// Fails, with all that was found, if an object is broken or the nodes cannot be known.
std::expected<Fit, std::vector<core::Diagnostic>> fit(const Question& question);

}  // namespace azkctl::placement
