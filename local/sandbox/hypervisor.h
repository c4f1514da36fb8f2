// Runs every virtual machine of a cloud, with its network and its jobs.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <thread>

#include "local/azure/cloud.h"
#include "local/sandbox/guests.h"
#include "local/sandbox/sandbox.h"

namespace azkctl::local::sandbox {

// It touches nothing on the host until the cloud has a machine or a loopback rule. Its destructor stops all machines.
class Hypervisor final : public Guests {
 public:
  Hypervisor(azure::Cloud& cloud, HostSettings host) : cloud_(cloud), host_(std::move(host)) {}
  ~Hypervisor() override;

  // Brings machines, networks, disks and jobs into line with the cloud. For one thread, which must outlive this.
  void sync();

  // Whether a machine has yet to boot or fail for the first time.
  bool is_starting();

  std::vector<azure::Machine> running() override;
  Result<process::Output> run(const std::string& machine_uid, std::vector<std::string> argv, std::string_view input,
                              const std::stop_token& stop) override;
  Result<int> forward(const std::string& machine_uid, int port) override;
  void set_loopback_rules(const std::string& owner, std::vector<LoopbackRule> loopback_rules) override;

 private:
  using Sandboxes = std::map<std::string, std::shared_ptr<Sandbox>>;  // By uid.

  Sandboxes sandboxes();
  Result<std::shared_ptr<Sandbox>> find(const std::string& machine_uid);
  std::map<std::string, std::vector<LoopbackRule>> loopback_rules_by_network();
  void read_network();
  Result<> sync_networks(std::span<const azure::Machine> machines);
  void sync_machines(std::span<const azure::Machine> machines, const Result<>& network);
  void sync_jobs();
  std::filesystem::path file_of(const azure::AttachedDisk& disk, const azure::Machine& machine);
  void sweep();

  azure::Cloud& cloud_;
  HostSettings host_;
  std::optional<std::uint64_t> revision_;
  NetworkResources network_;
  std::string network_problem_;  // The last, or empty.
  std::unique_ptr<Internet> internet_;
  std::map<std::string, std::shared_ptr<Router>> routers_;  // By the virtual network's id in lower case.
  int routers_made_ = 0;

  std::atomic<bool> loopback_rules_changed_ = false;
  std::mutex mutex_;                                                 // Guards the next two members.
  std::map<std::string, std::vector<LoopbackRule>> loopback_rules_;  // By owner.
  Sandboxes sandboxes_;
  Sandboxes stopping_;
  std::set<std::string> refused_;             // The machines whose boot has failed for lack of a network.
  std::map<std::string, std::jthread> jobs_;  // By uid.
};

}  // namespace azkctl::local::sandbox
