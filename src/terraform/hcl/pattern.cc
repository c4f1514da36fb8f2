#include "terraform/hcl/pattern.h"

#include "base/core/late_library.h"
#include "base/process/program.h"

namespace azkctl::hcl {

Result<std::optional<Matches>> find_matches(std::string_view pattern, std::string_view text) {
  Result<std::optional<Matches>> found;
  LATE_FUNCTION(process::module_path("libazkctl-patterns.so").c_str(), azkctl_find_matches)(pattern, text, &found);
  return found;
}

}  // namespace azkctl::hcl
