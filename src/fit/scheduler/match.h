// How a pod matches a node's name, labels and taints. That does not depend on other pods.
#pragma once

#include "fit/scheduler/board.h"

namespace azkctl::scheduler {

// Why a node cannot take a pod.
struct Obstacle {
  enum class Kind {
    None,
    Unreachable,
    Name,        // The pod names another node.
    Selector,    // Or required node affinity.
    Taint,       // `detail` is its number in the group.
    Device,      // The node has none of a resource.
    VolumeZone,  // A volume cannot be reached from there.
    ClaimInUse,
    Resource,  // `detail` is the `Resource`.
    HostPort,  // `detail` is the workload that holds it.
    Rule,      // `detail` is its number in the demand.
  };

  Kind kind = Kind::None;
  int detail = 0;

  explicit operator bool() const { return kind != Kind::None; }
  auto operator<=>(const Obstacle&) const = default;
};

struct Match {
  Obstacle obstacle;
  bool selected = false;
  bool tolerated = false;
  int preference = 0;   // The weights of the preferred terms that it meets.
  int soft_taints = 0;  // The PreferNoSchedule taints that the pod does not tolerate.
};

Match match(const workload::Pod& pod, const Group& group, const std::string& host);

bool admits(const workload::Requirement& requirement, const Group& group, const std::string& host);

// Whether the pod tells one node of a group from another.
bool names_host(const workload::Selector& selector);
bool names_hosts(const workload::Pod& pod);

// Whether the taint keeps the pod away.
bool repels(const workload::Taint& taint, const workload::Pod& pod);

// The first resource that the pod asks for and no such node has, or "".
std::string_view missing_device(const workload::Pod& pod, const Group& group);

}  // namespace azkctl::scheduler
