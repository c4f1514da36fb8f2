// The id of an Azure resource.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace azkctl::core {

// Ids compare without letter case, because Azure changes it: both `resourcegroups` and upper-case groups come back.
class ResourceId {
 public:
  ResourceId() = default;
  explicit ResourceId(std::string text) : text_(std::move(text)) {}

  static ResourceId of_subscription(std::string_view subscription);

  // "/KIND/NAME" further down, as child("subnets", "nodes").
  ResourceId child(std::string_view kind, std::string_view name) const;

  // "/providers/TYPE/NAME" within this scope, as provided("Microsoft.Network/virtualNetworks", "net").
  ResourceId provided(std::string_view type, std::string_view name) const;

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  std::string name() const;

  // As "Microsoft.Network/virtualNetworks/subnets"; a group's is "resourceGroups".
  std::string type() const;
  bool is_a(std::string_view type) const;

  // The resource, group or subscription that holds it.
  ResourceId parent() const;
  ResourceId subscription() const;
  ResourceId group() const;  // Empty if it lies in none.

  // True for itself, too.
  bool lies_within(const ResourceId& outer) const;

  bool operator==(const ResourceId& other) const;
  std::weak_ordering operator<=>(const ResourceId& other) const;

 private:
  std::string text_;
};

// "West Europe" as "westeurope". Azure takes and returns both.
std::string region_name(std::string_view written);

inline const std::string& format_as(const ResourceId& id) { return id.text(); }

}  // namespace azkctl::core

namespace azkctl {
using core::ResourceId;
}  // namespace azkctl
