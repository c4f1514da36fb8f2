// The workloads in the form that the scheduler works on, with every selector between pods already resolved.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fit/workload/inventory.h"

namespace azkctl::scheduler {

// What a node has a limited amount of.
enum Resource : std::uint8_t { Cpu, Memory, Storage, Gpus, Pods, Disks };
inline constexpr std::array all_resources{Cpu, Memory, Storage, Gpus, Pods, Disks};
using Room = std::array<std::int64_t, all_resources.size()>;

// A pod set is the placed pods that one selector matches, or that have one affinity term. A rule says what they mean to
// a pod that would share a topology domain with them: a node, a zone, or any other label's value.
struct Rule {
  enum class Kind {
    Affinity,              // The pod needs one of them there.
    AntiAffinity,          // The pod's anti-affinity matches them.
    ExistingAntiAffinity,  // Their anti-affinity matches the pod.
    Preferred,             // Each of them adds `weight` to the domain's score.
    Spread,                // Their numbers should be even.
  };

  Kind kind = Kind::Affinity;
  int pod_set = 0;
  std::string_view topology_key;
  const workload::Selector* selector = nullptr;
  const workload::Spread* spread = nullptr;
  int weight = 0;
  int carrier = 0;  // A workload that has the term.
};

// A volume that several pods may name.
struct SharedVolume {
  std::size_t claim = 0;
  const workload::Volume* volume = nullptr;
};

// One pod of a workload.
struct Demand {
  Room need{};  // Its disks are those that it shares with no other pod.
  std::vector<Rule> rules;
  std::vector<int> pod_sets;  // Those that it joins when placed, in rising order.
  std::vector<SharedVolume> shared;
};

struct Roster {
  std::span<const workload::Workload> workloads;
  std::vector<Demand> demands;  // One for each workload.
  std::size_t pod_sets = 0;
  std::size_t claims = 0;
};

// The roster points into the workloads.
Roster make_roster(std::span<const workload::Workload> workloads);

// The resource of `Room` that a request draws on. Any unknown one is taken for a GPU.
Resource resource_named(std::string_view name);

}  // namespace azkctl::scheduler
