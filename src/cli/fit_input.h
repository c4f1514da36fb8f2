// The Kubernetes objects that `fit` is asked about: those of its paths, and the cluster file's manifests and add-ons.
#pragma once

#include <map>
#include <span>

#include "cli/command.h"
#include "config/decode.h"
#include "fit/workload/document.h"

namespace azkctl::cli {

struct Manifests {
  std::vector<workload::Document> documents;
  std::map<std::string, std::string> texts;  // By file.
  std::vector<core::Diagnostic> diagnostics;
  std::vector<std::string> uncounted;  // What could not be read, as "the add-on traefik". Each has a diagnostic.

  // Skips a file that was already added. See `workload::Document` for the last two parameters.
  void add(const std::string& file, std::string_view text, const std::string& namespace_name = {},
           bool is_fallback = false);

  bool empty() const { return documents.empty() && diagnostics.empty(); }
};

struct ManifestSources {
  std::vector<std::string> paths;  // Files, folders, or "-".
  std::string namespace_name = "default";
  bool offline = false;  // No chart and no base of a kustomization is fetched.
  bool is_live = false;  // Skip the file's manifests and add-ons, since the live cluster has them.
};

// Fails if a path cannot be read, or if there are paths and they hold nothing. A manifest or add-on of the cluster's
// file that cannot be read is only a warning.
Result<Manifests> read_manifests(const Context& context, const config::Cluster& cluster,
                                 const ManifestSources& sources);

// The diagnostics, each with its line of a manifest or of the cluster's file.
std::string with_excerpts(std::span<const core::Diagnostic> diagnostics, const Manifests& manifests,
                          const config::File& file, const report::Style& style);

}  // namespace azkctl::cli
