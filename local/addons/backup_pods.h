// Runs the pods of tenants' backups, with this machine's Python, curl and openssl in place of their image.
//
// No container confines them. So the only program that runs is the one that this was built with, a pod that brings
// another fails, and every address in its settings must lead to the local cloud.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <thread>

#include "local/kubernetes/fleet.h"

namespace azkctl::local::addons {

class BackupPods {
 public:
  // `tenants` has a subfolder for each tenant, named by its uid.
  BackupPods(const kubernetes::Running& cluster, const kube::Client& api, std::filesystem::path tenants)
      : cluster_(cluster), api_(api), tenants_(std::move(tenants)) {}

  // Starts the program of each pod that is Running, and stops that of each pod that is gone. Returns whether none runs.
  Result<bool> step();

 private:
  Result<std::string> run(const Json& pod, const std::filesystem::path& folder, const std::stop_token& stop) const;

  const kubernetes::Running& cluster_;
  const kube::Client& api_;
  std::filesystem::path tenants_;
  std::map<std::string, std::jthread> running_;  // By the pod's uid.
};

}  // namespace azkctl::local::addons
