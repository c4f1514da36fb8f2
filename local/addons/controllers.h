// Finds the self-managed clusters among the running machines, and runs the stand-ins for their add-ons.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "clients/kube/client.h"
#include "local/azure/cloud.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::addons {

// One thread looks for clusters, and each cluster has another. All stop when this is destroyed.
class Controllers {
 public:
  Controllers(azure::Cloud& cloud, sandbox::Guests& guests, core::Clock& clock);

 private:
  // A machine, and what its admin.conf holds. Only a control plane has one.
  struct InspectedMachine {
    azure::Machine machine;
    http::Connection admin;
    core::Time due;
  };

  void search(const std::stop_token& stop);
  void inspect(InspectedMachine& inspected, const std::stop_token& stop);
  void serve(const std::string& authority, const std::stop_token& stop);

  azure::Cloud& cloud_;
  sandbox::Guests& guests_;
  core::Clock& clock_;
  std::mutex mutex_;
  std::map<std::string, InspectedMachine> inspected_;  // By the machine's uid. Only `search` writes, under the mutex.
  std::map<std::string, std::jthread> clusters_;       // By the certificate of the cluster's authority.
  std::jthread searcher_;
};

}  // namespace azkctl::local::addons
