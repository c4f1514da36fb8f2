#include "clients/arm/cloud.h"

#include <array>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::arm {

// The names and addresses are the Azure CLI's: azure-cli-core, cloud.py.
Result<Cloud> public_cloud(std::string_view name) {
  const auto clouds = std::to_array<Cloud>({
      {"AzureCloud", "https://management.azure.com", "https://login.microsoftonline.com"},
      {"AzureUSGovernment", "https://management.usgovcloudapi.net", "https://login.microsoftonline.us"},
      {"AzureChinaCloud", "https://management.chinacloudapi.cn", "https://login.chinacloudapi.cn"},
  });
  for (const Cloud& cloud : clouds) {
    if (core::equals_ignoring_case(name, cloud.name)) return cloud;
  }
  return fail(fmt::format("there is no cloud '{}'", name),
              "use AzureCloud, AzureUSGovernment, AzureChinaCloud or local");
}

}  // namespace azkctl::arm
