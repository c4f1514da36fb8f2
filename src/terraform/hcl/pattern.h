// Terraform's regular expressions, which have the syntax of RE2.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/result.h"

namespace azkctl::hcl {

// The whole match, then each group; nothing for a group that took no part.
using Match = std::vector<std::optional<std::string_view>>;

struct Matches {
  std::vector<Match> all;          // Those that do not overlap, from the left.
  std::vector<std::string> names;  // Of the groups, from the first. Empty for one without a name.
};

// Nothing for a pattern that is wrong.
Result<std::optional<Matches>> find_matches(std::string_view pattern, std::string_view text);

// The same, as the module of sdk/patterns.cc has it.
extern "C" void azkctl_find_matches(std::string_view pattern, std::string_view text,
                                    Result<std::optional<Matches>>* found);

}  // namespace azkctl::hcl
