// The addresses of one Azure cloud.
#pragma once

#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::arm {

struct Cloud {
  std::string name;
  std::string resource_manager;  // Without a final slash. The only host that ever gets a token.
  std::string authority;         // The login host.
};

// AzureCloud, AzureUSGovernment or AzureChinaCloud, in any letter case.
Result<Cloud> public_cloud(std::string_view name);

}  // namespace azkctl::arm
