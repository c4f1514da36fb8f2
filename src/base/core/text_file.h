// Reading a file that a person may have saved.
#pragma once

#include "base/core/file.h"

namespace azkctl::core {

// UTF-8 without a byte order mark. The file is UTF-8, unless such a mark says that it is UTF-16. What is invalid stays
// invalid, for a parser to report with its line.
Result<std::string> read_text(const std::filesystem::path& path, std::size_t limit = largest_file);
Result<std::string> read_standard_input(std::size_t limit = largest_file);

}  // namespace azkctl::core
