// A line of a YAML or HCL file, fit to be quoted below a diagnostic. The file may not even parse.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace azkctl::secrets {

// `lines` are the file's, up to and including that one. Values that may be secret become stars, one for each letter or
// digit, so that columns stay where they are: those within `arm`, `body`, `values`, `env`, `args` and `data`, and those
// whose name or shape is that of a secret.
std::string quoted_line(std::span<const std::string_view> lines);

}  // namespace azkctl::secrets
