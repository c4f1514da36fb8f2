// The Secrets with a tenant's keys, as Steward and Kamaji keep them: what exists is taken over, and the rest is made.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>

#include "base/pki/certificate.h"
#include "clients/kube/client.h"

namespace azkctl::local::addons {

struct TenantKeys {
  const kube::Client& api;
  std::filesystem::path folder;                    // The control plane's, which gets the files that its programs read.
  std::string path;                                // The path of each Secret, without its suffix.
  std::function<Json(const std::string&)> secret;  // Makes the tenant's empty Secret with this suffix.
  std::string service;                             // The API's HOST:PORT within the management cluster,
  std::string endpoint;                            // and for the workers.
};

// The suffixes of the Secrets' names.
inline constexpr std::array key_secrets{"-ca",
                                        "-front-proxy-ca-certificate",
                                        "-sa-certificate",
                                        "-admin-kubeconfig",
                                        "-datastore-certificate",
                                        "-datastore-config"};

Result<> publish_keys(const TenantKeys& keys);

// The authority that the tenant's etcd trusts. No backup has it, so a tenant that is made again has another.
Result<pki::Identity> datastore_authority(const std::filesystem::path& folder);

}  // namespace azkctl::local::addons
