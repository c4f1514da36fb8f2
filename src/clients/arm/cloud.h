// The addresses of one Azure cloud.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/core/cidr.h"
#include "base/core/result.h"

namespace azkctl::arm {

struct Cloud {
  std::string name;
  std::string resource_manager;  // Without a final slash. The only host that ever gets a token.
  std::string authority;         // The login host.

  // Where the local cloud stands in for Azure's services to machines.
  std::optional<core::Ipv4> wire_server;
  std::optional<core::Ipv4> metadata;
};

// AzureCloud, AzureUSGovernment or AzureChinaCloud, in any letter case.
Result<Cloud> public_cloud(std::string_view name);

}  // namespace azkctl::arm
