// What the environment says: the cloud, the login, proxies and folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/http/curl_transport.h"
#include "base/process/program.h"
#include "clients/arm/login.h"

namespace azkctl::cli {

// Empty if unset.
std::string variable(const char* name);
std::string first_variable(std::initializer_list<const char*> names);

struct Endpoint {
  arm::Cloud cloud;
  http::Connection connection;
  std::string prices_url = "https://prices.azure.com/api/retail/prices";
};

// `name` is the flag's value, which may be empty. This is the one place that tells the local cloud from Azure.
Result<Endpoint> choose_endpoint(std::string name);

// A service principal's secret or certificate, a workload identity, a CI job's identity, or else the Azure CLI.
Result<arm::Login> choose_login(std::string way);

// AZURE_SUBSCRIPTION_ID, or the Azure CLI's current one if that is the login.
Result<std::optional<std::string>> configured_subscription(const arm::Login& login);

// From PATH, or else the one that came with the build. It gets our environment, less the Azure login and whatever
// would aim it at another cluster.
process::Program find_tool(std::string_view name);

// As USER@HOST.
std::string who_runs_this();

// AZKCTL_HOME, or else azkctl's among the user's state folders; empty if there is none.
std::filesystem::path state_folder();

// The first file of KUBECONFIG, or ~/.kube/config.
Result<std::filesystem::path> usual_kubeconfig();

}  // namespace azkctl::cli
