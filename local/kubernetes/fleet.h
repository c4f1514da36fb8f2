// Runs Kubernetes for every AKS cluster in a cloud.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <thread>

#include "base/core/clock.h"
#include "local/azure/cloud.h"
#include "local/kubernetes/entra.h"
#include "local/kubernetes/programs.h"
#include "local/kubernetes/stand_ins.h"

namespace azkctl::local::kubernetes {

// A cluster that serves.
struct Running {
  azure::Cloud& cloud;
  core::Clock& clock;
  Programs programs;
  std::filesystem::path folder;
  core::Document resource;
  kube::Access access;
  LoginService login;
};

// Runs on a thread of its own for as long as the cluster serves.
using Companion = std::function<void(const Running&, const std::stop_token&)>;

// Each cluster has a thread, which starts its control plane again if that fails. All stop when this is destroyed.
class Fleet {
 public:
  // Each cluster gets a subfolder. `report_error` is called from the clusters' threads.
  Fleet(azure::Cloud& cloud, LoginService login, core::Clock& clock, Programs programs, std::filesystem::path folder,
        ReportError report_error, Companion companion);
  ~Fleet();

  // Starts the clusters that are new, stops those that are stopped or being deleted, and removes the data of those that
  // are gone.
  void sync();

  // Whether a cluster has yet to serve or fail for the first time.
  bool is_starting() const;

 private:
  struct Member {
    std::atomic<bool> starting = true;
    std::jthread thread;
  };

  void sweep(std::span<const core::Document> clusters) const;
  void keep_running(const core::Document& cluster, Member& member, const std::stop_token& stop);
  Result<> run(const core::Document& cluster, Member& member, const std::stop_token& stop);

  azure::Cloud& cloud_;
  LoginService login_;
  core::Clock& clock_;
  Programs programs_;
  std::filesystem::path folder_;
  ReportError report_error_;
  Companion companion_;
  std::map<std::string, Member> members_;  // By resourceUID, which tells a cluster from an earlier one of its name.
};

}  // namespace azkctl::local::kubernetes
