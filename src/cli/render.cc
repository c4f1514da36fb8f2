#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/load.h"
#include "config/layers.h"
#include "lifecycle/local_files.h"
#include "lifecycle/provisioner.h"
#include "yaml/convert.h"

namespace azkctl::cli {
namespace {

// What is printed has no folder, so whoever reads it again takes its paths from the working one.
Result<> detach_from_folder(const Context& context, yaml::Node& document, const config::Cluster& cluster) {
  const std::filesystem::path& folder = cluster.source.folder;
  std::error_code ignored;
  if (folder.empty() || std::filesystem::equivalent(folder, ".", ignored)) return {};
  const auto has_usual = [&](const std::filesystem::path& place) {
    return std::filesystem::is_directory(place / lifecycle::usual_manifests, ignored);
  };
  if (!cluster.manifests && has_usual(folder)) {
    yaml::Node& manifests = document.find("spec")->set("manifests", {.kind = yaml::Kind::Sequence});
    manifests.items.push_back(yaml::text_node(lifecycle::usual_manifests));
  } else if (!cluster.manifests && has_usual(".")) {
    // No value can say "not these": `manifests: []` would have --prune remove all that the cluster has.
    return fail(fmt::format("{} has no {}, but read from here, the result would take this folder's",
                            core::printable(folder.string()), lifecycle::usual_manifests),
                "write spec.manifests in the file, as `[]` for none, or render it from another folder");
  }
  config::rebase_paths(document, folder, {});
  if (const std::filesystem::path provisioner = lifecycle::provisioner_folder(cluster); !provisioner.empty()) {
    context.console.say(fmt::format("note: {} is found only from a file in {}\n", core::printable(provisioner.string()),
                                    core::printable(folder.string())));
  }
  return {};
}

Result<Exit> run_render(Context& context) {
  const config::File file = TRY(read_cluster_file(context));
  const std::vector<config::Cluster> chosen = TRY(admit_clusters(context, file, file.diagnostics));
  std::vector<yaml::Node> documents = TRY(merged_documents(context, file));
  std::vector<std::string> texts;
  Json clusters = Json::array();
  for (std::size_t i = 0; i < documents.size(); ++i) {
    if (!std::ranges::contains(chosen, file.clusters[i].name, &config::Cluster::name)) continue;
    TRY(detach_from_folder(context, documents[i], file.clusters[i]));
    if (context.wants_json()) {
      clusters.push_back(yaml::to_json(documents[i]));
    } else {
      texts.push_back(yaml::emit(documents[i]));
    }
  }
  if (context.wants_json()) {
    context.console.result_json({{"clusters", clusters}});
  } else {
    context.console.result(core::join(texts, "---\n"));
  }
  return Exit::Done;
}

}  // namespace

Command render_command() {
  return {.name = "render",
          .summary = "Print the one file that several files and their variables amount to",
          .examples = R"(azkctl render -f base.yaml -f prod.yaml
azkctl render -f base.yaml -f preview.yaml --var PR=42 -o json)",
          .reads_file = true,
          .run = run_render};
}

}  // namespace azkctl::cli
