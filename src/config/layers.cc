#include "config/layers.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/yaml/parse.h"
#include "config/opaque.h"
#include "config/shape.h"

namespace azkctl::config {
namespace {

namespace fs = std::filesystem;

void mark_layer(yaml::Node& node, int layer) {
  node.position.layer = layer;
  for (yaml::Node& item : node.items) mark_layer(item, layer);
  for (yaml::Entry& entry : node.entries) {
    entry.position.layer = layer;
    mark_layer(entry.value, layer);
  }
}

bool is_within_limit(const std::vector<yaml::Node>& documents, std::vector<core::Diagnostic>& diagnostics) {
  if (documents.size() <= most_clusters) return true;
  diagnostics.push_back({.rule = "file-limit",
                         .position = documents[most_clusters].position,
                         .message = fmt::format("the file has more documents than the limit of {}", most_clusters)});
  return false;
}

std::optional<std::vector<yaml::Node>> read_layer(std::string_view text, int layer, const Variables& variables,
                                                  Purpose purpose, Filled& filled) {
  std::vector<core::Diagnostic>& diagnostics = filled.diagnostics;
  auto documents = yaml::parse(text, {});
  if (!documents) {
    diagnostics.emplace_back(documents.error()).position.layer = layer;
    return std::nullopt;
  }
  for (yaml::Node& document : *documents) {
    if (layer > 0) mark_layer(document, layer);
  }
  if (!is_within_limit(*documents, diagnostics)) return std::nullopt;
  fill_variables(*documents, variables, purpose, filled);
  return *std::move(documents);
}

// Symbolic links are followed first, since `link/..` is not the folder that holds the link.
void rebase_path(yaml::Node* written, const fs::path& from, const fs::path& to, bool needs_dot = false) {
  if (written == nullptr || written->kind != yaml::Kind::Scalar || written->text.empty()) return;
  if (written->text.starts_with('/') || written->text.starts_with("~/") || written->text == fill_in) return;
  std::error_code error;
  const fs::path here = fs::current_path(error);
  std::string path = fs::proximate(here / from / written->text, here / to, error);
  if (error) path = here / from / written->text;
  if (path.starts_with('~') || (needs_dot && !path.starts_with('.') && !path.starts_with('/'))) path.insert(0, "./");
  written->text = std::move(path);
}

void type_by_shape(yaml::Node& node, const Shape* shape) {
  if (is_free_form(shape)) return;
  for (yaml::Node& item : node.items) type_by_shape(item, shape_within(shape));
  for (yaml::Entry& entry : node.entries) type_by_shape(entry.value, shape_within(shape, entry.key));
  if (node.kind != yaml::Kind::Scalar) return;
  using enum Shape::Kind;
  node.quoted = shape->kind != Integer && shape->kind != Number && shape->kind != Boolean;
  // To other readers, 010 is octal.
  if (const auto number = core::parse_integer(node.text); number && !node.quoted) node.text = fmt::to_string(*number);
}

}  // namespace

Assembly assemble(const File& file, const fs::path& folder, const Variables& variables, Purpose purpose) {
  Assembly whole;
  auto clusters = read_layer(file.text, 0, variables, purpose, whole);
  if (clusters && clusters->empty()) clusters.reset();
  for (int layer = 1; const Layer& overlay : file.overlays) {
    auto documents = read_layer(overlay.text, layer++, variables, purpose, whole);
    if (!documents) clusters.reset();
    if (!clusters) continue;  // The later files are still parsed, for their syntax errors.
    for (yaml::Node& document : *documents) rebase_paths(document, overlay.folder, folder);
    whole.diagnostics.append_range(lay_over(*clusters, *documents));
    if (!is_within_limit(*clusters, whole.diagnostics)) clusters.reset();
  }
  if (clusters && !std::ranges::contains(whole.diagnostics, "file-limit", &core::Diagnostic::rule))
    whole.documents = std::move(*clusters);
  for (yaml::Node& document : whole.documents) type_as_azure_does(document);
  if (whole.documents.empty() && whole.diagnostics.empty()) {
    whole.diagnostics.push_back(
        {.rule = "missing-key",
         .position = {1, 1, 1},
         .message = clusters ? "the overlays leave no cluster" : "the file describes no cluster",
         .help = clusters ? "" : "`azkctl init NAME` writes a starter file"});
  }
  for (core::Diagnostic& each : whole.diagnostics)
    each.file = each.position.layer == 0 ? file.name : file.overlays[each.position.layer - 1].name;
  return whole;
}

void rebase_paths(yaml::Node& document, const fs::path& from, const fs::path& to) {
  yaml::Node* spec = document.find("spec");
  if (spec == nullptr || from == to) return;
  if (yaml::Node* ssh = spec->find("ssh")) {
    for (const std::string_view key : words("publicKeyFile", "privateKeyFile")) rebase_path(ssh->find(key), from, to);
  }
  if (yaml::Node* control_plane = spec->find("controlPlane")) {
    for (yaml::Entry& plane : control_plane->entries) {
      yaml::Node* files = plane.value.find("files");
      if (files == nullptr) continue;
      for (yaml::Entry& file : files->entries) rebase_path(&file.value, from, to);
    }
  }
  yaml::Node* machines = spec->find("machines");
  if (yaml::Node* logins = machines != nullptr ? machines->find("registryLogins") : nullptr) {
    for (yaml::Node& login : logins->items) rebase_path(login.find("passwordFile"), from, to);
  }
  if (yaml::Node* manifests = spec->find("manifests")) {
    for (yaml::Node& item : manifests->items) rebase_path(&item, from, to);
  }
  if (yaml::Node* addons = spec->find("addons")) {
    for (yaml::Node& addon : addons->items) {
      if (addon.text_of("chart").starts_with('.')) rebase_path(addon.find("chart"), from, to, true);
    }
  }
}

void type_by_field(yaml::Node& document) { type_by_shape(document, &cluster_shape()); }

}  // namespace azkctl::config
