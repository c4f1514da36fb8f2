// Microsoft Entra ID for one AKS cluster. The real API server checks the local login's tokens, by OpenID Connect.
//
// Azure asks a webhook whether a role assignment allows a request. Here each of its four Kubernetes roles becomes a
// binding to the nearest role of Kubernetes' own.
#pragma once

#include <filesystem>
#include <string>

#include "clients/kube/client.h"
#include "local/azure/cloud.h"

namespace azkctl::local::kubernetes {

// The local cloud's login, on loopback.
struct LoginService {
  std::string url;
  std::string authority;  // PEM.
};

class Entra {
 public:
  Entra(azure::Cloud& cloud, LoginService login, const std::filesystem::path& folder, std::string cluster_id)
      : cloud_(cloud), login_(std::move(login)), file_(folder / "authentication.json"), id_(std::move(cluster_id)) {}

  // The API server's flag. It reads that file anew whenever it changes.
  Result<std::string> prepare();

  // Follows the cluster's profile and the role assignments.
  Result<> step(const kube::Client& api, core::Time now);

 private:
  Result<> write_configuration(bool is_on);
  Result<> bind(const kube::Client& api, const Json& cluster);

  azure::Cloud& cloud_;
  LoginService login_;
  std::filesystem::path file_;
  std::string id_;
  bool is_on_ = false;
  std::uint64_t seen_revision_ = 0;
  core::Time due_;
  core::Document bound_;  // The bindings, by their paths.
};

}  // namespace azkctl::local::kubernetes
