// The machines of a self-managed cluster, in groups that are alike: its control plane, each pool, and its bastion.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blueprint/site.h"
#include "bootstrap/scripts.h"
#include "catalog/size.h"

namespace azkctl::blueprint {

inline constexpr auto default_image_offer = "ubuntu-24_04-lts";

// The URN of the Ubuntu image that this size boots.
std::string default_image(const std::optional<catalog::Size>& size);

enum class MachineRole { ControlPlane, Worker, Bastion };

struct MachineGroup {
  MachineRole duty = MachineRole::Worker;
  config::NodePool pool;  // The control plane and the bastion are described as pools too.
  std::string origin;     // Its path in the file.
  std::string name;       // CLUSTER-POOL in lower case, which starts each host name.
  ResourceId set;         // Its scale set or availability set. The bastion has none.
  ResourceId subnet;

  // Whether Azure makes its machines, from the scale set's model. Otherwise each is a resource of ours.
  bool has_model = false;

  std::string at(std::string_view key) const { return origin + "." + std::string(key); }
};

// The control plane comes first, and the bastion last.
std::vector<MachineGroup> machine_groups(const Site& site);

MachineGroup temporary_pool_for(const Site& site, const MachineGroup& group);

// The scale set or availability set of a live VM or instance; empty for anything else.
ResourceId set_around(const ResourceId& id, const Json& body);

// From the tag that our sets, VMs and NICs have; empty for anything else.
std::string pool_of(const Json& body);

// The names of the machines that are resources of ours.
std::vector<std::string> machine_names(const MachineGroup& group);

bootstrap::Installation installation(const Site& site, const MachineGroup& group);

}  // namespace azkctl::blueprint
