// The path of a Resource Manager request, taken apart.
#pragma once

#include <string>
#include <string_view>

#include "base/core/text.h"

namespace azkctl::local::azure {

struct ResourceId {
  std::string text;
  std::string subscription;
  std::string group;
  std::string scope;  // What stands before the last /providers/.
  std::string root;   // The outermost resource after it: a subnet's is its virtual network.

  // As "Microsoft.Network/virtualNetworks/subnets". Resource Manager's own have no namespace, as "resourceGroups".
  std::string type;
  std::string name;  // Empty for a collection or an action.

  bool is(std::string_view other_type) const { return core::equals_ignoring_case(type, other_type); }
  bool is_child() const { return !root.empty() && root != text; }
  std::string_view provider() const { return std::string_view(type).substr(0, type.find('/')); }

  // Of a child, a collection of children or an action: the resource that it belongs to.
  std::string parent() const;
};

// Any path is accepted. Empty segments are dropped, as Azure drops them.
ResourceId parse_id(std::string_view path);

std::string subscription_path();
std::string group_path(std::string_view name);

// Whether `id` is `scope` or lies beneath it.
bool is_within(std::string_view id, std::string_view scope);

}  // namespace azkctl::local::azure
