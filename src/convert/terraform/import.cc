// `azkctl import terraform`.
#include "convert/import/import.h"

#include <fmt/format.h>

#include "convert/terraform/reader.h"

namespace azkctl::convert {
namespace {

Result<Imported> import_clusters(const Configuration& configuration, const std::string& path, Imported& result) {
  const std::vector<DraftedCluster> clusters = draft_clusters(configuration, Purpose::Import, result);
  if (clusters.empty()) return no_cluster(path, result);
  for (const DraftedCluster& each : clusters) {
    each.draft.print(
        result, fmt::format("Imported from {}. Paths are as they are in Terraform's folder.", each.instance->address));
  }
  return std::move(result);
}

}  // namespace

// What kept the configuration from being read whole may be why it has no cluster.
std::unexpected<Error> no_cluster(const std::string& path, const Imported& read) {
  Error error{fmt::format("{} makes no azurerm_kubernetes_cluster, and no azapi_resource of managedClusters", path),
              "azkctl reads AKS clusters; name the root module's folder"};
  for (const core::Diagnostic& each : read.summary()) {
    error.excerpt += fmt::format("{}:{}: {}\n", each.file, each.position.line, each.message);
    if (!each.help.empty()) error.help = each.help;
  }
  return std::unexpected(error);
}

Result<Imported> import_terraform(const std::filesystem::path& path, const Variables& variables) {
  Imported result;
  return import_clusters(TRY(read_terraform(path, variables, result)), path, result);
}

}  // namespace azkctl::convert
