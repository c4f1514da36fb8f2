// Which AKS clusters sign in as an identity. Azure deletes an identity, or its roles, without regard to them.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "job/session.h"

namespace azkctl::resources {

// It lists a subscription's clusters when it is first asked, and keeps the answer. Safe to use from many threads.
class IdentityUsers {
 public:
  Result<std::vector<ResourceId>> of(const std::string& principal, const Session& session,
                                     const ResourceId& subscription);

 private:
  using ByPrincipal = std::map<std::string, std::vector<ResourceId>>;

  std::mutex mutex_;  // Never held during a request.
  std::map<ResourceId, ByPrincipal> by_subscription_;
};

}  // namespace azkctl::resources
