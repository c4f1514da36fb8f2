// A pod as the scheduler gets it: after the API server's defaults and admission.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fit/workload/selector.h"

namespace azkctl::workload {

// By the resource's name. CPU is in thousandths, the others are whole.
using Amounts = std::map<std::string, std::int64_t, std::less<>>;

std::int64_t amount_of(const Amounts& amounts, std::string_view resource);

// "2", "1900m", "5.2 GiB". Sizes are rounded to the digits shown.
std::string amount_text(std::string_view resource, std::int64_t amount);

// Requests as the scheduler counts them when it scores nodes.
struct Scored {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
};

// A container without a request counts as asking for this.
inline constexpr Scored unstated_request{.cpu = 100, .memory = 200 << 20};

// Of the built-in PriorityClasses system-cluster-critical and system-node-critical.
inline constexpr int cluster_critical_priority = 2'000'000'000;
inline constexpr int node_critical_priority = cluster_critical_priority + 1000;

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  bool operator==(const Taint&) const = default;
};
std::string format_as(const Taint& taint);

struct Toleration {
  std::string key;                   // Empty: any.
  std::optional<std::string> value;  // None: any.
  std::string effect;                // Empty: any.
  bool expires = false;              // It has tolerationSeconds, after which a NoExecute taint evicts the pod.
};

struct HostPort {
  int port = 0;
  std::string protocol;
  std::string address;  // Empty: all of the node's.
};
bool collide(const HostPort& a, const HostPort& b);

struct Preference {
  int weight = 0;
  Selector selector;
};

// A term of pod affinity or anti-affinity.
struct PodTerm {
  Selector selector;
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;
  std::string topology_key;
  int weight = 0;  // Of a preferred term. Negative for anti-affinity.
};

struct Spread {
  Selector selector;
  std::string topology_key;
  int max_skew = 1;
  int min_domains = 1;
  bool required = false;
  bool honours_affinity = true;
  bool honours_taints = false;
};

struct Volume {
  std::string claim;        // NAMESPACE/NAME if pods share it. Empty: each pod has its own.
  bool disk = false;        // An Azure disk, which takes one of its node's slots.
  bool zonal = false;       // It stays in the zone of its first pod.
  bool premium = false;     // Only sizes with Premium Storage can attach it.
  bool single_pod = false;  // ReadWriteOncePod.
  bool outlives_pod = true;
  Alternatives nodes;  // Where it can be reached. Empty: anywhere.
};

enum class Os { Unknown, Linux, Windows };

struct Pod {
  std::string namespace_name;
  Labels namespace_labels;
  Labels labels;
  int priority = 0;

  Amounts requests;  // Without zeros.

  // kube-scheduler's LeastAllocated score counts pod-level requests only once the pod is on a node.
  Scored on_arrival;
  Scored on_node;

  std::string node_name;
  Selector node_selector;
  Alternatives node_terms;  // Empty: any node.
  std::vector<Preference> node_preferences;
  std::vector<Toleration> tolerations;
  std::vector<HostPort> host_ports;
  std::vector<Volume> volumes;

  std::vector<PodTerm> affinity;
  std::vector<PodTerm> anti_affinity;
  std::vector<PodTerm> preferences;
  std::vector<Spread> spreads;

  Os os = Os::Unknown;  // As its spec or its images suggest. The scheduler does not look at this.
  std::string hold;     // Why it stays Pending whatever nodes there are. Empty if it can be scheduled.

  // Sets `hold`, unless an earlier reason is there.
  void hold_for(std::string reason);

  // The requirements of its nodeSelector and of every term of its required node affinity.
  std::vector<Requirement> selected_labels() const;

  // Whether the pod that takes its place is tied to its zone, by disks that no other pod has.
  bool has_own_zonal_disks() const;

  // Visits those of its nodeSelector, its node affinity and its volumes.
  void for_each_node_requirement(const std::function<void(Requirement&)>& visit);
};

bool tolerates(const Pod& pod, const Taint& taint);

// Whether the taint takes the pod off its node, at once or when its toleration expires.
bool evicts(const Taint& taint, const Pod& pod);

// Whether the term names this pod.
bool selects(const PodTerm& term, const Pod& pod);

}  // namespace azkctl::workload
