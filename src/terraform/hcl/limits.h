// Far above real use. They bound the time and the memory that any configuration can take; docs/reference/limits.md
// states them.
#pragma once

#include <cstddef>
#include <string>

#include "base/core/result.h"

namespace azkctl::hcl {

inline constexpr std::size_t largest_source = std::size_t{4} << 20U;  // One file, and all the files of one folder.
inline constexpr int deepest_nesting = 100;                           // Of blocks, expressions and values.
inline constexpr int longest_chain = 400;                             // Of expressions, through their references.
inline constexpr int deepest_module = 16;
inline constexpr std::size_t most_instances = 10'000;                 // Of resources and modules.
inline constexpr std::size_t heaviest_value = std::size_t{8} << 20U;  // By `Value::weight`.
inline constexpr std::size_t most_work = std::size_t{256} << 20U;     // The weight of all that is computed.

// The code of an error that `try` does not catch, and that ends the whole evaluation.
inline constexpr auto over_limit = "OverLimit";

inline std::unexpected<Error> exceed(const std::string& what) {
  return fail(what + " is over the limit", "import the output of `terraform show -json` instead", over_limit);
}

}  // namespace azkctl::hcl
