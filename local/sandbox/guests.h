// The running machines, as those who act inside them see them.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/cidr.h"
#include "base/core/result.h"
#include "base/process/run.h"
#include "local/azure/compute/guest.h"

namespace azkctl::local::sandbox {

// A load balancer's port whose backends are no machines, but a program on this process's loopback.
struct LoopbackRule {
  std::string network;  // The virtual network's id, in lower case.
  core::Ipv4 frontend;
  int port = 0;
  bool is_public = false;
  std::vector<core::Cidr> sources;
  int loopback_port = 0;

  auto operator<=>(const LoopbackRule&) const = default;
};

// Safe to use from many threads.
class Guests {
 public:
  virtual ~Guests() = default;

  // Those that have booted and are powered on. Their cloud-init may still be at work.
  virtual std::vector<azure::Machine> running() = 0;

  // Runs a program as root in the machine, for two minutes at most. `argv[0]` is searched for on its PATH.
  virtual Result<process::Output> run(const std::string& machine_uid, std::vector<std::string> argv,
                                      std::string_view input, const std::stop_token& stop) = 0;

  // A port on this process's loopback that leads to that TCP port of the machine, past its security groups.
  // Asking again gives the same port, until the machine stops.
  virtual Result<int> forward(const std::string& machine_uid, int port) = 0;

  // Replaces all the rules that this owner had.
  virtual void set_loopback_rules(const std::string& owner, std::vector<LoopbackRule> loopback_rules) = 0;
};

}  // namespace azkctl::local::sandbox
