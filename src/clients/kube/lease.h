// The Lease kube-system/azkctl, which whoever changes the cluster holds.
#pragma once

#include <string>

#include "clients/kube/client.h"

namespace azkctl::kube {

struct Lease {
  std::string holder;  // Empty if it is free.
  core::Time acquired;
  core::Time renewed;
  core::Duration duration{};
  std::string revision;  // Empty if the object does not exist.
};

Result<Lease> read_lease(const Client& client);

// Fails with `Conflict` if the stored one is no longer of this revision.
Result<> write_lease(const Client& client, const Lease& lease);

}  // namespace azkctl::kube
