// A virtual network as its packets meet it, read from the cloud's resources.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/core/cidr.h"
#include "base/core/json.h"
#include "base/core/text.h"
#include "local/azure/compute/guest.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::sandbox {

struct Probe {
  core::Ipv4 address;
  int port = 0;
  std::string protocol;  // tcp, http or https.
  std::string path;
  int threshold = 1;  // So many failures in a row take a backend out.

  auto operator<=>(const Probe&) const = default;
};

struct Backend {
  core::Ipv4 address;
  std::optional<Probe> probe;
};

struct BalancingRule {
  core::Ipv4 frontend;
  bool is_public = false;
  std::string protocol;   // tcp, udp or all.
  int frontend_port = 0;  // 0 for all.
  int backend_port = 0;
  bool floating = false;
  std::vector<Backend> backends;
};

struct Interface {
  std::string machine;  // Its uid.
  core::Ipv4 address;
  bool forwards = false;
  std::optional<core::Ipv4> public_address;
  std::optional<core::Ipv4> egress;  // What the internet sees it as. Without one it has no egress.
  std::vector<core::Document> security_groups;
};

struct Topology {
  std::vector<core::Cidr> ranges;
  std::vector<Interface> interfaces;
  std::vector<BalancingRule> rules;
  std::vector<LoopbackRule> loopback_rules;

  // Those that the internet must route here.
  std::vector<core::Ipv4> public_addresses() const;
};

// Virtual networks, subnets, security groups, route tables, NAT gateways, public addresses and load balancers, by id.
using NetworkResources = std::map<std::string, core::Document, core::LessIgnoringCase>;

// In lower case.
std::string virtual_network_of(const azure::Machine& machine);

// `appliance` is the public address of whatever a default route leads to.
Topology read_topology(const std::string& virtual_network, std::span<const azure::Machine> machines,
                       const NetworkResources& resources, core::Ipv4 appliance);

}  // namespace azkctl::local::sandbox
