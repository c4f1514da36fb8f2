// The cloud as a pod sees it: through the managed identity of its machine, and as far as that identity's roles allow.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "local/addons/cloud_config.h"
#include "local/azure/cloud.h"

namespace azkctl::local::addons {

// The code of the error for a resource on which an operation is running. Trying again later helps.
inline constexpr auto busy = "AnotherOperationInProgress";

class Caller {
 public:
  // `host` is the machine that the pod runs on. If no token is to be had there, every call fails with the reason.
  Caller(azure::Cloud& cloud, const azure::Machine& host, const CloudConfig& config);

  Result<> check_token() const;

  // `verb` is what follows the resource's type in an action, as "write" or "join/action".
  Result<> check_may(std::string_view verb, const std::string& id) const;

  Result<core::Document> find(const std::string& id) const;  // Null if absent.
  Result<core::Document> get(const std::string& id) const;
  Result<std::vector<core::Document>> list(const std::string& type, const std::string& group) const;
  Result<core::Document> put(const std::string& id, const Json& body) const;
  Result<> remove(const std::string& id) const;

 private:
  Result<> check_action(const std::string& action, const std::string& scope) const;

  azure::Cloud& cloud_;
  Result<std::string> principal_;
};

}  // namespace azkctl::local::addons
