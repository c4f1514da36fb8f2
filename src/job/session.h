// What every part of a run works with.
#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "blueprint/site.h"
#include "clients/arm/client.h"
#include "clients/helm/helm.h"
#include "clients/kube/client.h"

namespace azkctl {

using engine::body_in;

// How azkctl signs in to a cluster that uses Microsoft Entra ID.
struct EntraLogin {
  std::function<Result<arm::Token>()> token;  // A new one for AKS, with the run's own login.
  std::vector<std::string> plugin;            // The command line of `azkctl token`, for kubeconfigs.
  std::vector<std::string> environment;       // What that needs and helm is not given, as NAME=VALUE.
};

// A cluster of the file, and the subscription that it is meant for.
struct Target {
  config::Cluster cluster;
  std::string subscription;

  blueprint::Site site() const { return {cluster, subscription}; }
};

struct Session {
  arm::Client& arm;
  core::Clock& clock;
  std::stop_token stop;
  std::function<kube::Client(const kube::Access&)> connect;
  helm::Program helm;
  process::Program ssh;
  std::filesystem::path home;         // For paths that start with "~/".
  std::filesystem::path credentials;  // The folder that keeps those of self-managed clusters.
  std::string person;                 // Who runs it, for others who find the cluster's lease taken.
  EntraLogin entra;
  std::function<Result<process::Program>(const Target&)> terraform;  // For extras/provisioner.
};

}  // namespace azkctl
