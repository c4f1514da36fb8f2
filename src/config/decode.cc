#include "config/decode.h"

#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "config/consistency.h"
#include "config/defaults.h"
#include "config/keys/format.h"
#include "config/layers.h"
#include "config/opaque.h"
#include "config/patches.h"
#include "config/scalars.h"
#include "config/tenants.h"

namespace azkctl::config {
namespace {

// The key's value, even if the key is misspelt.
const yaml::Node* find_roughly(const yaml::Node* mapping, std::string_view key) {
  if (mapping == nullptr) return nullptr;
  if (const yaml::Node* exact = mapping->find(key)) return exact;
  const std::array wanted{std::string(key)};
  for (const yaml::Entry& entry : mapping->entries | std::views::take(most_items)) {
    if (core::nearest(entry.key, wanted)) return &entry.value;
  }
  return nullptr;
}

// The written control planes. Known before the rest is read, because it decides which fields apply.
std::vector<Plane> planes_of(const yaml::Node& document) {
  const yaml::Node* control_plane = find_roughly(document.find("spec"), "controlPlane");
  std::vector<Plane> planes;
  for (const Plane plane : {Plane::Aks, Plane::Kubeadm, Plane::Hosted}) {
    if (find_roughly(control_plane, format_as(plane)) != nullptr) planes.push_back(plane);
  }
  return planes;
}

std::optional<core::Diagnostic> own_output(const yaml::Node& document, const Source& source) {
  const bool is_plan = document.text_of("kind") == saved_plan_kind;
  if (!is_plan && (document.find("clusters") == nullptr || document.entries.size() > 1)) return std::nullopt;
  const std::string& file = source.file_of(document.position);
  return core::Diagnostic{
      .rule = "api-version",
      .file = file,
      .position = document.position,
      .message = is_plan ? "this is a saved plan, and not a cluster's file"
                         : "this is a list of clusters, and not a cluster's file",
      .help = is_plan ? fmt::format("run `azkctl apply --plan {}`", file)
                      : "a file has one document for each cluster, as `azkctl render` prints it without `-o json`"};
}

// A document of another format gets one error, not one for each of its keys.
std::optional<core::Diagnostic> foreign_format(const yaml::Node& document, const Source& source) {
  const yaml::Node* written = document.find("apiVersion");
  if (written == nullptr) return own_output(document, source);
  if (written->kind != yaml::Kind::Scalar || core::equals_ignoring_case(written->text, api_version))
    return std::nullopt;
  const std::string& file = source.file_of(written->position);
  const bool is_konvoys = written->text.starts_with("konvoy.mesosphere.io/");
  return core::Diagnostic{
      .rule = "api-version",
      .file = file,
      .position = written->position,
      .path = "apiVersion",
      .message = fmt::format("this release of azkctl reads apiVersion {}, not '{}'", api_version, written->text),
      .help = is_konvoys ? fmt::format("this is Konvoy's file: run `azkctl import konvoy {}`", file)
              : written->text.starts_with("azkctl/") ? "a newer format needs a newer release of azkctl"
                                                     : "`azkctl init NAME` writes a starter file"};
}

// A key at the wrong depth is reported where it stands, and not again where it is missing.
void merge_misplaced_keys(std::vector<core::Diagnostic>& diagnostics, std::size_t first) {
  const auto key_of = [](const core::Diagnostic& each) { return each.path.substr(each.path.rfind('.') + 1); };
  const auto own = diagnostics | std::views::drop(first);
  std::set<std::string> unknown;
  for (const core::Diagnostic& each : own) {
    if (each.rule == "unknown-key") unknown.insert(key_of(each));
  }
  const auto repeated = std::ranges::remove_if(
      own, [&](const core::Diagnostic& each) { return each.rule == "missing-key" && unknown.contains(key_of(each)); });
  diagnostics.erase(repeated.begin(), repeated.end());
}

// Reads the document in which patches have set keys. Its errors have been reported, and positions stay the file's.
void read_again(const yaml::Node& document, Cluster& cluster) {
  std::vector<core::Diagnostic> repeated;
  Reading reading{cluster.plane, {.file = cluster.source.file, .overlays = cluster.source.overlays}, repeated};
  Cluster effective{
      .resource_group = cluster.resource_group, .plane = cluster.plane, .source = std::move(cluster.source)};
  cluster_codec().read({document, "", reading}, effective);
  cluster = std::move(effective);
}

Cluster decode_document(const yaml::Node& document, Source source, std::vector<core::Diagnostic>& diagnostics) {
  const std::vector<Plane> planes = planes_of(document);
  const std::size_t first = diagnostics.size();
  Reading reading{planes.empty() ? Plane::Aks : planes.back(), std::move(source), diagnostics};
  reading.source.positions[""] = document.position;

  Cluster cluster{.plane = reading.plane};
  cluster_codec().read({document, "", reading}, cluster);
  if (planes.size() > 1) {
    Cursor{document, "spec.controlPlane", reading}.reject(
        "conflicting-keys", fmt::format("a cluster has one control plane, not {}", fmt::join(planes, " and ")),
        "keep one of them");
  }
  if (cluster.resource_group.empty()) cluster.resource_group = cluster.name;
  cluster.source = std::move(reading.source);

  if (reading.is_full()) return cluster;
  merge_misplaced_keys(diagnostics, first);
  for (const core::Diagnostic& inconsistency : check_consistency(cluster)) {
    cluster.source.broken.insert(inconsistency.path);
    diagnostics.push_back(inconsistency);
  }
  if (const std::optional<yaml::Node> effective = with_patched_keys(document, cluster)) read_again(*effective, cluster);
  add_automatic_defaults(cluster);
  return cluster;
}

void add_secrets(const yaml::Node& opaque, File& file) {
  const Json content = yaml::to_json(opaque);
  for (const std::string& place : secrets::detected_in(content)) {
    const std::string text = core::unquoted(core::at(content, place));
    if (escape_placeholders(text) == text) file.secrets.emplace_back(text);
  }
}

// What else is wrong with a value that still holds its `${NAME}` follows from that.
void add_undeclared(std::vector<core::Diagnostic>& diagnostics, std::size_t first,
                    std::vector<core::Diagnostic> undeclared) {
  const auto paths = undeclared | std::views::transform(&core::Diagnostic::path) | std::ranges::to<std::set>();
  const auto following = std::ranges::remove_if(
      diagnostics | std::views::drop(first), [&](const core::Diagnostic& each) { return paths.contains(each.path); });
  diagnostics.erase(following.begin(), following.end());
  diagnostics.append_range(std::views::as_rvalue(undeclared));
}

void check_distinct_clusters(File& file) {
  std::set<std::string> seen;
  for (const Cluster& cluster : file.clusters) {
    if (cluster.name.empty() || seen.insert(core::lower(cluster.name)).second) continue;
    file.diagnostics.push_back(cluster.source.diagnose(
        "duplicate-name", "metadata.name", fmt::format("another cluster in this file is also named '{}'", cluster.name),
        "give each a different name"));
  }
}

}  // namespace

File decode(std::string_view bytes, const std::string& name, const std::filesystem::path& folder) {
  std::vector<Layer> layers;
  layers.emplace_back(name, std::string(bytes), folder);
  return decode(std::move(layers), {});
}

File decode(std::vector<Layer> layers, const Variables& variables) {
  const bool has_placeholders = std::ranges::any_of(layers, [](const Layer& each) { return each.text.contains("${"); });
  File file{.name = layers[0].name, .text = std::move(layers[0].text)};
  Source source{.file = file.name, .folder = layers[0].folder};
  for (Layer& overlay : layers | std::views::drop(1)) {
    source.overlays.push_back(overlay.name);
    file.overlays.push_back(std::move(overlay));
  }

  Assembly whole = assemble(file, source.folder, variables);
  file.diagnostics = std::move(whole.diagnostics);
  file.open_text = std::move(whole.open_text);
  for (const auto& [name, value] : variables) {
    if (whole.secret.contains(name)) file.secrets.emplace_back(value);
  }
  file.clusters.reserve(whole.documents.size());
  for (yaml::Node& each : whole.documents) {
    if (file.diagnostics.size() > most_findings) break;
    for_each_opaque(each, [&](const yaml::Node& opaque, const std::string&) { add_secrets(opaque, file); });
    const yaml::Node document = std::move(each);  // So that each tree is freed once it is read.
    if (const auto foreign = foreign_format(document, source)) {
      file.diagnostics.push_back(*foreign);
      continue;
    }
    if (const yaml::Node* metadata = document.find("metadata"); whole.documents.size() > 1)
      source.cluster = metadata != nullptr ? metadata->text_of("name").substr(0, longest_value) : "";
    const std::size_t first = file.diagnostics.size();
    const Cluster& cluster = file.clusters.emplace_back(decode_document(document, source, file.diagnostics));
    if (has_placeholders) add_undeclared(file.diagnostics, first, undeclared_variables(document, cluster, variables));
  }
  check_distinct_clusters(file);
  link_tenants(file.clusters);
  sort_and_limit(file.diagnostics);
  return file;
}

}  // namespace azkctl::config
