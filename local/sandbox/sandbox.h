// One virtual machine as a systemd-nspawn container.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "local/azure/compute/guest.h"
#include "local/sandbox/drives.h"
#include "local/sandbox/image.h"
#include "local/sandbox/machine_folder.h"
#include "local/sandbox/router.h"

namespace azkctl::local::sandbox {

// A machine as the cloud wants it now.
struct DesiredState {
  azure::Machine machine;
  std::vector<Disk> disks;
};

// What all of a cloud's sandboxes share.
struct HostSettings {
  Image image;
  std::filesystem::path folder;
  int shared_descriptor = -1;  // Is held open until the last trace of each machine is gone.
  int cloud_port = 0;          // On loopback.
  std::function<void(const Error&)> report_error;
};

// Its thread boots the machine, and again whenever it ends, unless it is switched off. Safe to use from many threads.
class Sandbox {
 public:
  // `report` hears of each boot, from that thread.
  Sandbox(const HostSettings& host, std::shared_ptr<const Router> router, DesiredState wanted,
          std::function<void(Result<>)> report);

  void update(DesiredState wanted);
  DesiredState wanted() const;
  const MachineFolder& folder() const { return folder_; }

  bool is_starting() const { return starting_; }  // It has yet to boot or fail for the first time.
  bool is_running() const { return running_; }

  void request_stop() { thread_.request_stop(); }
  bool has_stopped() const { return stopped_; }

  Result<int> forward(int port);

 private:
  struct Forward {
    int port = 0;
    std::jthread relay;
  };

  void keep_running(const std::stop_token& stop);
  Result<> run_once(const std::stop_token& stop);
  Result<> watch(process::Child& boot, Drives& drives, const std::stop_token& stop);
  void set_network(std::shared_ptr<const NetworkNamespace> network);

  const HostSettings& host_;
  std::shared_ptr<const Router> router_;
  std::function<void(Result<>)> report_;
  MachineFolder folder_;

  mutable std::mutex mutex_;
  DesiredState wanted_;
  std::shared_ptr<const NetworkNamespace> network_;  // While it has power.
  std::map<int, Forward> forwards_;

  std::atomic<bool> starting_ = true;
  std::atomic<bool> running_ = false;
  std::atomic<bool> stopped_ = false;
  std::jthread thread_;
};

}  // namespace azkctl::local::sandbox
