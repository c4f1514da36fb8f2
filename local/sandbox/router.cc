#include "local/sandbox/router.h"

#include <fmt/format.h>

#include "local/sandbox/relay.h"
#include "local/sandbox/ruleset.h"
#include "local/sandbox/security_rules.h"

namespace azkctl::local::sandbox {

Result<std::shared_ptr<Router>> Router::start(const Internet& internet, int number, TokenService tokens) {
  NetworkNamespace network = TRY(NetworkNamespace::make());
  TRY(network.nft(ruleset_of({}, {})));
  TRY(network.set("ipv4/ip_forward", "1"));
  TRY(network.ip(fmt::format("address add {} dev lo\n", probe_source)));
  TRY(internet.connect(network, number));
  auto router = std::make_shared<Router>(internet, number, std::move(network));
  router->metadata_ = TRY(serve_metadata(router->network_, std::move(tokens)));
  return router;
}

Router::~Router() {
  for (auto& [probe, prober] : probers_) prober.request_stop();
}

// Of 198.51.100.0/24, which is reserved for documentation.
core::Ipv4 Router::appliance() const { return {0xC633'6401 + (static_cast<std::uint32_t>(number_) % 254)}; }

Result<> Router::configure(Topology topology) {
  const std::vector<core::Ipv4> addresses = topology.public_addresses();
  if (addresses != topology_.public_addresses()) TRY(internet_.route(addresses, number_));
  // A sandbox takes a while to end. Meanwhile it must not answer the probes of a machine that has its address now.
  for (const Interface& old : topology_.interfaces) {
    if (!std::ranges::contains(topology.interfaces, old.machine, &Interface::machine)) unplug(old.address);
  }
  topology_ = std::move(topology);

  std::set<Probe> wanted;
  for (const BalancingRule& rule : topology_.rules) {
    for (const Backend& backend : rule.backends) {
      if (backend.probe) wanted.insert(*backend.probe);
    }
  }
  std::erase_if(probers_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  for (const Probe& probe : wanted) probers_.try_emplace(probe, network_, probe);
  TRY(relay_loopback_rules());
  return load_rules();
}

Result<> Router::relay_loopback_rules() {
  std::erase_if(relays_, [&](const auto& relay) {
    return !std::ranges::contains(topology_.loopback_rules, relay.first, &LoopbackRule::loopback_port);
  });
  for (const LoopbackRule& rule : topology_.loopback_rules) {
    const int port = rule.loopback_port;
    if (relays_.contains(port)) continue;
    core::Descriptor listener = TRY(network_.socket());
    std::ignore = TRY(listen_on(listener.get(), {probe_source, port}));
    relays_[port] = start_relay(std::move(listener),
                                [port](int, const std::stop_token& stop) { return dial_loopback(port, stop); });
  }
  return {};
}

Result<> Router::follow_probes() { return passing() == passing_ ? Result<>() : load_rules(); }

void Router::unplug(core::Ipv4 address) const {
  std::ignore =
      network_.ip(fmt::format("rule delete fwmark {0} table {0}\nlink delete {1}\n", address.bits, link_to(address)));
}

Result<> Router::plug(const NetworkNamespace& machine, core::Ipv4 address) const {
  unplug(address);
  const std::string link = link_to(address);
  TRY(
      network_.ip(fmt::format("rule add fwmark {2} table {2}\n"
                              "link add {0} address 12:34:56:78:9a:bc type veth peer name eth0 netns {3}\n"
                              "link set {0} up\n"
                              "route replace {1} dev {0}\n"
                              "route replace default via {1} dev {0} onlink table {2}\n",
                              link, address, address.bits, machine.path())));
  // It answers every ARP request, so that each packet comes here.
  TRY(network_.set(fmt::format("ipv4/neigh/{}/proxy_delay", link), "0"));
  return network_.set(fmt::format("ipv4/conf/{}/proxy_arp", link), "1");
}

std::set<Probe> Router::passing() const {
  std::set<Probe> probes;
  for (const auto& [probe, prober] : probers_) {
    if (prober.passes()) probes.insert(probe);
  }
  return probes;
}

Result<> Router::load_rules() {
  passing_ = passing();
  std::string ruleset = ruleset_of(topology_, passing_);
  if (ruleset != ruleset_) TRY(network_.nft(ruleset));
  ruleset_ = std::move(ruleset);
  return {};
}

}  // namespace azkctl::local::sandbox
