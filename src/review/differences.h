// The arguments in which two sides of a resource differ, as its provider sees it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/arm_keys.h"
#include "review/review.h"

namespace azkctl::review {

// Both are dotted paths or addresses.
bool is_at_or_below(std::string_view path, std::string_view outer);

struct Difference {
  std::string argument;  // Dotted, without indexes.
  std::string pointer;   // In the ARM body. Empty if it has no place there.
  hcl::Value from;
  hcl::Value to;
  bool is_certain = true;  // Otherwise `to` is not known yet, and may turn out the same.

  bool lies_within(std::string_view outer) const { return is_at_or_below(argument, outer); }
  Cause cause() const;
};
using Differences = std::vector<Difference>;

// A block that comes or goes is one of them, before those within it.
Differences azurerm_differences(const hcl::Value& from, const hcl::Value& to, config::ArmBody body);

// `root` is the argument whose content has Azure's own names.
Differences azapi_differences(const hcl::Value& from, const hcl::Value& to, std::string_view root = "body");

// To azurerm, null, "", 0, false and an empty collection are all the same.
bool is_unset(const hcl::Value& value);

// The value at a dotted path, which leads through the first of a list of blocks.
const hcl::Value& argument_at(const hcl::Value& block, std::string_view path);

// Empty if it is not known, or is sensitive.
std::string open_text(const hcl::Value& value);

// Why Terraform replaces or deletes the resource.
std::vector<Cause> causes_of(const convert::ResourceChange& change, const Differences& differences);

}  // namespace azkctl::review
