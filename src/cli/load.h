// Reading the files that -f names, as one, with the variables that --var declares.
#pragma once

#include <span>
#include <vector>

#include "base/yaml/node.h"
#include "cli/choice.h"
#include "config/decode.h"
#include "config/variables.h"
#include "rules/check.h"

namespace azkctl::cli {

std::vector<std::string> cluster_files(const Context& context);
bool is_cluster_file(const Context& context, const std::filesystem::path& path);

// With all its clusters and diagnostics. An error only if it cannot be read.
Result<config::File> read_cluster_file(const Context& context);

// One for each cluster of a file without errors, with overlays and variables worked in.
Result<std::vector<yaml::Node>> merged_documents(const Context& context, const config::File& file,
                                                 config::Purpose purpose);

// For a command that sends nothing of `arm`, `body` or `values`, and so needs none of their variables.
void waive_secret_variables(std::vector<core::Diagnostic>& diagnostics);

// A file after the offline checks.
struct Checked {
  config::File file;
  catalog::Catalog catalog;
  std::vector<core::Diagnostic> diagnostics;
};

// An error only if the file cannot be read, or lacks what --cluster and -l ask for.
Result<Checked> check_cluster_file(const Context& context);

// Prints the diagnostics, and fails if one is an error.
Result<> print_diagnostics(Context& context, const config::File& file, std::span<const core::Diagnostic> diagnostics);

// The chosen clusters, for a command that goes on to the cloud, once `print_diagnostics` has passed. They are
// sorted by wave, with tenants last.
Result<std::vector<config::Cluster>> admit_clusters(Context& context, const config::File& file,
                                                    std::span<const core::Diagnostic> diagnostics);

// The same without the rules: `status` and `destroy` must still work on a cluster that breaks one. Only
// the variables that say which cluster it is are needed.
Result<std::vector<config::Cluster>> load_clusters(Context& context);

// The regions of a flag, else those of the file if there is one.
Result<std::vector<std::string>> named_regions(const Context& context, std::span<const std::string> flags);

rules::Date today();

// A name without a value takes the environment's, which keeps a secret off the command line. The last of a name wins.
Result<config::Variables> declared_variables(const Context& context);

}  // namespace azkctl::cli
