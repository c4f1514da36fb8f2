// The list of objects that `manifests` made, kept in the cluster so that --prune can find those the file has dropped.
#pragma once

#include <map>
#include <string>

#include "clients/kube/client.h"
#include "clients/kube/manifest.h"

namespace azkctl::incluster {

class Inventory {
 public:
  struct Entry {
    kube::ObjectName name;
    std::string ran;          // Of a Job that deletes itself when done: a hash of the manifest that was last started.
    bool is_implied = false;  // As its manifest was.
  };

  static Result<Inventory> read(const kube::Client& client);

  const std::map<std::string, Entry>& entries() const { return entries_; }
  const Entry* find(const kube::ObjectName& name) const;

  // An object is listed before it is made, and struck off after it is deleted.
  Result<> put(const kube::Client& client, const Entry& entry);
  Result<> remove(const kube::Client& client, const kube::ObjectName& name);

 private:
  std::map<std::string, Entry> entries_;
};

}  // namespace azkctl::incluster
