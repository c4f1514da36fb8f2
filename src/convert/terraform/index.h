// Finds a configuration's resources without going through all of them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "convert/terraform/ids.h"

namespace azkctl::convert {

// What it returns is in the configuration's order.
class InstanceIndex {
 public:
  using Instances = std::vector<const Instance*>;

  explicit InstanceIndex(const Configuration& configuration);

  const Instances& all(std::string_view type) const;
  const Instance* at(std::string_view address) const;  // Null if there is none.

  // Those of that type whose attribute is this value.
  Instances with(std::string_view type, std::string_view attribute, const hcl::Value& value) const;

  // One of that type whose attribute is computed from something unknown, so that it may be any id; null if there is
  // none.
  const Instance* first_without_id(std::string_view type, std::string_view attribute) const;

  // The resource with this id, or else a data source for it; null if there is neither.
  const Instance* named_by(const ResourceId& id) const;
  const Instance* named_by(const hcl::Value& id) const { return named_by(id_in(id)); }
  Instances all_named_by(const ResourceId& id) const;

  // The value's outline as an id. Empty if it has none.
  ResourceId id_in(const hcl::Value& value) const;
  ResourceId id_of(const Instance& instance) const;

 private:
  using Table = std::map<std::string, Instances, std::less<>>;

  hcl::Value with_outline(const hcl::Value& value) const;
  const Table& table_of(std::string_view type, std::string_view attribute) const;

  Table by_type_;
  Table by_id_;
  std::map<std::string_view, const Instance*> by_address_;
  mutable std::map<std::string, Table> by_attribute_;  // Each is made when it is first needed.
};

}  // namespace azkctl::convert
