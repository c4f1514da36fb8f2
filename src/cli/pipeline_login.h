// The identity of a job in GitHub Actions or Azure Pipelines, read from its environment.
#pragma once

#include <string>
#include <vector>

#include "base/http/curl_transport.h"
#include "clients/arm/login.h"

namespace azkctl::cli {

// Whether the job was set up to sign in with its own identity. A job that signs in through `az` has only some of the
// variables.
bool has_pipeline_login();

// `connection` is for the provider, which is on the internet whatever the cloud.
Result<arm::Login> pipeline_login(http::Connection connection);

// The variables with which Terraform's azurerm provider fetches assertions of its own, as NAME=VALUE.
std::vector<std::string> pipeline_settings();

}  // namespace azkctl::cli
