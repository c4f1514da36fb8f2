// What every handler works on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "local/azure/call.h"
#include "local/azure/cloud.h"
#include "local/azure/store.h"

namespace azkctl::local::azure {

// What the current call has started, and its operation must finish.
struct Effects {
  std::vector<std::string> tasks;      // The keys of what guests are to do.
  std::vector<std::string> to_delete;  // The ids of instances.
  std::optional<Refusal> failure;      // Set if the operation is known to fail.
};

struct Subscription {
  Options options;
  core::Time now;  // Of the current call.
  Store store;
  Effects effects;
  core::Time last_cleanup;                               // When old operations were last forgotten.
  std::map<std::string, Result<ApiServer>> api_servers;  // By the cluster's resourceUID.
  std::map<std::string, core::Time> replicated_at;       // By the object id of each principal made since the start.
  std::set<std::string> powerless;                       // The uids of the machines that are powered off.
};

}  // namespace azkctl::local::azure
