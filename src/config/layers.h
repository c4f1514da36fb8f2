// Several files and their variables, as the one file that they amount to.
#pragma once

#include <filesystem>
#include <vector>

#include "base/yaml/node.h"
#include "config/decode.h"
#include "config/variables.h"

namespace azkctl::config {

// Each layer is laid over those before it. The clusters' paths come out relative to the first one's folder.
File decode(std::vector<Layer> layers, const Variables& variables);

struct Assembly : Filled {
  std::vector<yaml::Node> documents;
};

// The documents that `decode` reads, from a file's texts. `folder` is the first one's.
Assembly assemble(const File& file, const std::filesystem::path& folder, const Variables& variables,
                  Purpose purpose = Purpose::Use);

// Rewrites the document's relative paths, so that from the folder `to` they name what they named from `from`.
void rebase_paths(yaml::Node& document, const std::filesystem::path& from, const std::filesystem::path& to);

// Marks each scalar as text or not by its field, so that a reader without the field table takes it as we do.
void type_by_field(yaml::Node& document);

// Each node keeps the position at which it was written. The diagnostics name no file yet.
std::vector<core::Diagnostic> lay_over(std::vector<yaml::Node>& clusters, const std::vector<yaml::Node>& overlay);

}  // namespace azkctl::config
