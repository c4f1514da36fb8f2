// What retires in a running cluster, for `plan` and `status`. `running` is what `Plane::running` gives.
#pragma once

#include <string>
#include <vector>

#include "catalog/retirements.h"
#include "rules/check.h"

namespace azkctl::rules {

struct Notice {
  std::string rule;
  std::string pool;  // Empty if it is about the cluster.
  std::string key;   // The one that decides it, as `vmSize`, or for the cluster as `spec.network.plugin`.
  std::string message;
  std::string help;
};
std::string format_as(const Notice& notice);

// A version is reported from 60 days before the end of its support, since an upgrade takes planning.
std::vector<Notice> notices(const config::Cluster& running, const catalog::Catalog& catalog, Date today);

// Without those that the file decides: `check` has reported them, or the plan changes them.
std::vector<Notice> notices_beyond(const config::Cluster& file, const config::Cluster& running,
                                   const catalog::Catalog& catalog, Date today);

// What ends first, or has ended longest ago, beside the version. Null if nothing retires.
const catalog::Retirement* next_retirement(const config::Cluster& running, const catalog::Catalog& catalog, Date today);

// Of the control plane's minor, as a day or a month. Empty if unknown.
std::string end_of_support(const config::Cluster& running);

}  // namespace azkctl::rules
