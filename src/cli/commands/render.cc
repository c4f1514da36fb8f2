#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "cli/load.h"
#include "config/effective.h"
#include "config/layers.h"
#include "config/opaque.h"
#include "incluster/local_files.h"
#include "terraform/provisioner/provisioner.h"

namespace azkctl::cli {
namespace {

// The printed file has no folder, so its paths are made relative to the working folder.
Result<> detach_from_folder(const Context& context, yaml::Node& document, const config::Cluster& cluster) {
  const std::filesystem::path& folder = cluster.source.folder;
  std::error_code ignored;
  if (folder.empty() || std::filesystem::equivalent(folder, ".", ignored)) return {};
  const auto has_usual = [&](const std::filesystem::path& place) {
    return std::filesystem::is_directory(place / incluster::usual_manifests, ignored);
  };
  if (!cluster.manifests && has_usual(folder)) {
    yaml::Node& manifests = document.find("spec")->set("manifests", {.kind = yaml::Kind::Sequence});
    manifests.items.push_back(yaml::text_node(incluster::usual_manifests));
  } else if (!cluster.manifests && has_usual(".")) {
    // No value can say "not these": `manifests: []` would have --prune remove all that the cluster has.
    return fail(fmt::format("{0} has no {1}, but the current folder has, so the printed file would use the wrong {1}",
                            core::printable(folder.string()), incluster::usual_manifests),
                "write spec.manifests in the file, as `[]` for none, or render it from another folder");
  }
  config::rebase_paths(document, folder, {});
  if (const std::filesystem::path provisioner = provisioner::provisioner_folder(cluster); !provisioner.empty()) {
    context.console.note(fmt::format("{} is found only from a file in {}", provisioner.string(), folder.string()));
  }
  return {};
}

void find_nodes(yaml::Node& node, const std::string& pointer, std::map<std::string, yaml::Node*>& nodes) {
  nodes[pointer] = &node;
  for (std::size_t i = 0; i < node.items.size(); ++i)
    find_nodes(node.items[i], fmt::format("{}/{}", pointer, i), nodes);
  for (yaml::Entry& entry : node.entries) find_nodes(entry.value, core::child_pointer(pointer, entry.key), nodes);
}

// For a text that looks secret by its name or shape: whether some of the secret is written out. In a URL, for example,
// the variable may be the password, or only the host.
bool has_secret_beside_variables(std::string_view text) {
  const auto has_shape = [](const std::string& each) { return secrets::without_secret_shapes(each) != each; };
  const std::string written = config::with_placeholders_as(text, "");
  return has_shape(written) ||
         (!core::words_of(written).empty() && !has_shape(config::with_placeholders_as(text, "x")));
}

// Named after the value's key, or the key of its list.
std::string variable_for(const std::string& place) {
  std::string name;
  for (const std::string_view key : core::split(place, '/')) {
    if (!core::parse_integer(key)) name = "SECRET_" + core::join(core::words_of(key), "_");
  }
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

// A secret that is written out gets a variable too. `taken` counts each name's uses.
void hide_written_secrets(const Context& context, yaml::Node& document, std::map<std::string, int>& taken) {
  const auto hide = [&](yaml::Node& node, const std::string& place, const std::string& path) {
    std::string name = variable_for(place);
    if (const int uses = ++taken[name]; uses > 1) name += fmt::format("_{}", uses);
    node = yaml::text_node(fmt::format("${{{}}}", name));
    context.console.note(
        fmt::format("{} is a secret, and is printed as {}; --show-secrets prints its value", path, node.text));
  };
  std::map<std::string, yaml::Node*> others;
  find_nodes(document, "", others);
  std::set<const yaml::Node*> seen;
  config::for_each_opaque(document, [&](yaml::Node& opaque, const std::string& path) {
    std::map<std::string, yaml::Node*> nodes;
    find_nodes(opaque, "", nodes);
    seen.insert_range(nodes | std::views::values);
    for (const std::string& place : secrets::detected_in(yaml::to_json(opaque))) {
      yaml::Node& node = *nodes.at(place);
      if (node.filling == yaml::Filling::None || has_secret_beside_variables(node.text))
        hide(node, place, fmt::format("{}.{}", path, engine::dotted(place)));
    }
  });
  // As a repository's URL with a password.
  for (const auto& [place, node] : others) {
    if (!seen.contains(node) && secrets::without_secret_shapes(node->text) != node->text)
      hide(*node, place, engine::dotted(place));
  }
}

// This decodes the documents again as they would be printed. The clusters that were first decoded cannot be used:
// decoding copies values from `arm` into keys, so a key could show a secret that the document hides.
Result<> fill_in_defaults(std::vector<yaml::Node>& documents) {
  std::vector<std::string> texts;
  texts.reserve(documents.size());
  for (const yaml::Node& document : documents) texts.push_back(yaml::emit(document));
  std::vector<config::Cluster> clusters = config::decode(core::join(texts, "---\n"), "the result").clusters;
  if (clusters.size() != documents.size())
    return fail("the clusters cannot be read once they are printed", core::report_the_bug);
  for (const auto& [document, cluster] : std::views::zip(documents, clusters))
    document = config::effective_document(std::move(cluster), document);
  return {};
}

struct RenderFlags {
  bool shows_secrets = false;
  bool effective = false;
};

Result<Exit> run_render(Context& context, const RenderFlags& flags) {
  config::File file = TRY(read_cluster_file(context));
  if (!flags.shows_secrets) waive_secret_variables(file.diagnostics);
  const std::vector<config::Cluster> chosen = TRY(admit_clusters(context, file, file.diagnostics));
  std::vector<yaml::Node> documents = TRY(
      merged_documents(context, file, flags.shows_secrets ? config::Purpose::PrintSecrets : config::Purpose::Print));
  std::map<std::string, int> names_taken;
  const auto is_chosen = [&](std::size_t i) {
    return std::ranges::contains(chosen, file.clusters[i].name, &config::Cluster::name);
  };
  const auto places =
      std::views::iota(0UZ, documents.size()) | std::views::filter(is_chosen) | std::ranges::to<std::vector>();
  for (const std::size_t i : places) {
    TRY(detach_from_folder(context, documents[i], file.clusters[i]));
    if (!flags.shows_secrets) hide_written_secrets(context, documents[i], names_taken);
  }
  if (flags.effective) TRY(fill_in_defaults(documents));
  std::vector<std::string> texts;
  Json clusters = Json::array();
  for (const std::size_t i : places) {
    if (context.wants_json()) {
      clusters.push_back(yaml::to_json(documents[i]));
    } else {
      texts.push_back(yaml::emit(documents[i]));
    }
  }
  context.console.result_unredacted(context.wants_json() ? core::dump({{"clusters", clusters}}, 2) + "\n"
                                                         : core::join(texts, "---\n"));
  return Exit::Done;
}

}  // namespace

Command render_command() {
  const auto flags = std::make_shared<RenderFlags>();
  return {.name = "render",
          .summary = "Print the files merged into one, with their variables filled in",
          .examples = R"(azkctl render -f base.yaml -f prod.yaml
azkctl render -f base.yaml -f preview.yaml --var PR=42 -o json
azkctl render --effective -o json    # input for a policy tool)",
          .reads_file = true,
          .options = {{"--show-secrets", "Also print secrets, such as the variables within arm, body and values",
                       &flags->shows_secrets},
                      {"--effective", "Also write out every default, so that a policy tool can check it",
                       &flags->effective}},
          .run = [flags](Context& context) { return run_render(context, *flags); }};
}

}  // namespace azkctl::cli
