// All that the cloud remembers: JSON records under path-like keys that ignore case. A resource's key is its id.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/core/json.h"

namespace azkctl::local::azure {

// The ids in the {"id": ...} objects among a resource's properties.
std::vector<std::string> references_of(const Json& resource);

// Changes are provisional until `commit`, so a handler may write first and judge the result afterwards.
class Store {
 public:
  core::Document find(std::string_view key) const;  // Null if absent.
  bool contains(std::string_view key) const;

  // The records beneath a key, at any depth. With a type, only the resources of that type.
  std::vector<core::Document> below(std::string_view key, std::string_view type = {}) const;

  // The ids of the resources that refer to this one or its children, other than these themselves.
  std::vector<std::string> users_of(std::string_view id) const;

  // The private addresses that interfaces and frontends hold in a subnet.
  const std::multiset<std::uint32_t>& addresses_in(std::string_view subnet) const;

  // The sum of what all records have under this name in their private.counts.
  std::int64_t total(std::string_view name) const;

  void put(std::string_view key, Json record);
  void set(std::string_view key, std::string_view pointer, Json value);  // In a record that exists.
  void unset(std::string_view key, std::string_view pointer);
  void erase(std::string_view key);  // With all beneath it.

  // Returns the changed keys with their new records, null for removed.
  Json commit();
  void roll_back();

 private:
  void change(const std::string& key, const core::Document& record);
  void place(const std::string& key, const core::Document& record);
  void index(const std::string& key, const Json& record, bool present);

  std::map<std::string, core::Document> records_;
  std::map<std::string, core::Document> originals_;                // Of what has changed since the last commit.
  std::set<std::pair<std::string, std::string>> references_;       // The key that is referred to, and the referrer's.
  std::set<std::pair<std::string, std::string>> types_;            // A type, and the key of a resource that has it.
  std::map<std::string, std::multiset<std::uint32_t>> addresses_;  // By the subnet's key.
  std::map<std::string, std::int64_t> totals_;
};

}  // namespace azkctl::local::azure
