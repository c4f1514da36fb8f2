// What the environment says: the cloud, the login, proxies and folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/http/curl_transport.h"
#include "base/process/program.h"
#include "clients/arm/login.h"
#include "config/cluster.h"

namespace azkctl::cli {

// Empty if unset.
std::string variable(const char* name);
std::string first_variable(std::initializer_list<const char*> names);

// All variables, as NAME=VALUE.
std::vector<std::string_view> environment_entries();

// The value of --cloud, or else AZKCTL_CLOUD, or else AzureCloud.
std::string cloud_name(const std::string& flag);

struct Endpoint {
  arm::Cloud cloud;
  http::Connection connection;
  std::string prices_url = "https://prices.azure.com/api/retail/prices";
};

// `flag` is the value of --cloud, and may be empty. This is the one place that tells the local cloud from Azure.
Result<Endpoint> choose_endpoint(const std::string& flag);

// A service principal's secret or certificate, a workload identity, a CI job's identity, or else the Azure CLI.
Result<arm::Login> choose_login(std::string method);

// AZURE_SUBSCRIPTION_ID, or the Azure CLI's current one if that is the login.
Result<std::optional<std::string>> configured_subscription(const arm::Login& login);

// Looks on PATH, and then among the programs that came with the build. The program gets our environment, except for
// the Azure login and the variables that would point it at another cluster.
process::Program find_tool(std::string_view name);

// Sets the mirrors that the file omits from the AZKCTL_MIRROR_* variables.
Result<> add_mirrors_of_environment(config::Mirrors& mirrors);

// As USER@HOST.
std::string who_runs_this();

// AZKCTL_HOME, or else `azkctl` in the user's XDG state folder. Empty if neither is known.
std::filesystem::path state_folder();

// The first file of KUBECONFIG, or ~/.kube/config.
Result<std::filesystem::path> usual_kubeconfig();

}  // namespace azkctl::cli
