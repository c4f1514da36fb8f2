// From an object's kind to its place in the API.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "clients/kube/client.h"
#include "clients/kube/manifest.h"

namespace azkctl::kube {

struct Location {
  std::string path;
  ObjectName name;  // With the namespace that it really has.
};

// Remembers the kinds that it has found. Not thread-safe.
class Discovery {
 public:
  // Nothing if the server does not know the kind, or not yet.
  Result<std::optional<Location>> locate(const Client& client, const ObjectName& name);

 private:
  struct Kind {
    std::string plural;
    bool namespaced = false;
  };

  std::map<std::pair<std::string, std::string>, Kind> kinds_;
};

}  // namespace azkctl::kube
