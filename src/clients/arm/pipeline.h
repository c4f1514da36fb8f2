// Asking a CI provider for an OIDC assertion about the running job.
#pragma once

#include <stop_token>
#include <string>

#include "base/core/secret.h"
#include "base/http/transport.h"
#include "clients/arm/cloud.h"

namespace azkctl::arm {

enum class Provider { GitHubActions, AzurePipelines };

struct Pipeline {
  Provider provider = Provider::GitHubActions;
  std::string url;
  core::Secret job_token;
  std::string service_connection;  // With Azure Pipelines.
};

// One attempt. A transient failure has the code `unreachable`.
Result<core::Secret> fetch_assertion(const Pipeline& pipeline, const Cloud& cloud, http::Transport& transport,
                                     const std::stop_token& stop);

}  // namespace azkctl::arm
