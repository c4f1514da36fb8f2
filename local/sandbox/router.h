// One virtual network: a namespace that has a link to each machine and routes by destination alone, as Azure does.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "local/sandbox/internet.h"
#include "local/sandbox/metadata.h"
#include "local/sandbox/prober.h"
#include "local/sandbox/topology.h"

namespace azkctl::local::sandbox {

class Router {
 public:
  // No two routers of one internet ever have the same number.
  static Result<std::shared_ptr<Router>> start(const Internet& internet, int number, TokenService tokens);

  Router(const Internet& internet, int number, NetworkNamespace network)
      : internet_(internet), number_(number), network_(std::move(network)) {}
  ~Router();

  // The public address of whatever a default route leads to.
  core::Ipv4 appliance() const;

  // These two are for one thread. `follow_probes` is cheap while no probe changes its verdict.
  Result<> configure(Topology topology);
  Result<> follow_probes();

  // Gives a machine's namespace its eth0, taking the address from any machine that had it. For any thread.
  Result<> plug(const NetworkNamespace& machine, core::Ipv4 address) const;

 private:
  void unplug(core::Ipv4 address) const;
  std::set<Probe> passing() const;
  Result<> relay_loopback_rules();
  Result<> load_rules();

  const Internet& internet_;
  int number_;
  NetworkNamespace network_;
  Topology topology_;
  std::map<Probe, Prober> probers_;
  std::map<int, std::jthread> relays_;  // By port.
  std::jthread metadata_;
  std::set<Probe> passing_;
  std::string ruleset_;
};

}  // namespace azkctl::local::sandbox
