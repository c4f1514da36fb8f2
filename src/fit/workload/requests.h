// What a pod's containers ask of a node.
#pragma once

#include <span>

#include "fit/workload/objects.h"

namespace azkctl::workload {

// What a LimitRange says of containers, with its own defaults filled in.
struct Limits {
  std::string name;
  Amounts default_limits;
  Amounts default_requests;
  Amounts least;
  Amounts most;
};
std::vector<Limits> read_limits(const Object& range);

// Sets the pod's requests and host ports, and its hold if a LimitRange refuses it.
void read_containers(const Reader& spec, std::span<const Limits> ranges, const Amounts& overhead, Pod& pod);

// Whether a device plugin offers it, as nvidia.com/gpu.
bool is_extended(std::string_view resource);

}  // namespace azkctl::workload
