// Text to clusters.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/secret.h"
#include "config/cluster.h"

namespace azkctl::config {

// What `import` writes for a value that it cannot know. Unless it is in quotes, it is an error.
inline constexpr std::string_view fill_in = "FILL_IN";

// The `kind` of what `plan --out` writes.
inline constexpr std::string_view saved_plan_kind = "azkctl plan";

// One of the files that together describe the clusters.
struct Layer {
  std::string name;
  std::string text;
  std::filesystem::path folder;  // What its paths are relative to.
};

struct File {
  std::string name;
  std::string text;             // As UTF-8, for showing the lines that diagnostics name.
  std::vector<Layer> overlays;  // Likewise, those that were laid over it.

  // Also those with errors, as far as they could be read (see `Source::broken`), so that checks can go on.
  std::vector<Cluster> clusters;
  std::vector<core::Diagnostic> diagnostics;

  // For the redactor: what `arm`, `body` and `values` have that is secret, and every value outside them.
  std::vector<core::Secret> secrets;
  std::string open_text;
};

// Reports every problem at once. `folder` is what the file's paths are relative to.
File decode(std::string_view bytes, const std::string& name, const std::filesystem::path& folder = {});

}  // namespace azkctl::config
