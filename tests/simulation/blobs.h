// The fake of backups.py, for simulated machines and pods. The backups really go to the local cloud's Blob storage.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "base/core/version.h"
#include "local/azure/cloud.h"

namespace azkctl::simulation {

struct BlobClient {
  local::azure::Cloud& cloud;
  Json place;
  Json login;

  // Returns the backup's name. `authority` is the certificate of the cluster's CA.
  Result<std::string> upload(const std::string& authority, core::Time now, const std::string& kind,
                             const core::Version& version, const Json& content) const;
  Result<Json> download(const std::string& name) const;

 private:
  std::string blob(const std::string& name) const;
  Result<http::Response> send(const char* method, const std::string& rest, http::Headers headers = {},
                              const std::string& body = {}) const;
};

}  // namespace azkctl::simulation
