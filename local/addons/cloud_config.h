// azure.json, as kubernetes-sigs/cloud-provider-azure reads it in pkg/provider/azure.go. Pure.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/core/result.h"
#include "local/azure/compute/guest.h"

namespace azkctl::local::addons {

struct CloudConfig {
  std::string location;
  std::string group;  // These three are ids.
  std::string network;
  std::string security_group;
  std::string subnet_name;
  std::string balancer_name;  // Empty: the cluster's name.
  bool excludes_control_planes = true;
  bool disables_outbound_snat = false;
  std::map<std::string, std::string> tags;

  bool uses_managed_identity = false;
  std::string identity;  // A client id, a resource id, or empty.

  std::string vm_type;
  bool disables_availability_sets = false;
  bool enables_flex = false;
};

// An error for what the real programs refuse to start with. Wrong names show only when they are used.
Result<CloudConfig> parse_cloud_config(std::string_view text);

enum class Compute { Plain, Flex, Uniform };
Compute compute_of(const azure::Machine& machine);

// Whether the real programs would find the machine by its node's name.
Result<> check_finds(const CloudConfig& config, const azure::Machine& machine);

}  // namespace azkctl::local::addons
