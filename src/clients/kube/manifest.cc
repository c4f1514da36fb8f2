#include "clients/kube/manifest.h"

#include <map>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"

namespace azkctl::kube {
namespace {

namespace fs = std::filesystem;

// The server turns stringData into data, which then belongs to no manager and would never lose a dropped key.
Result<> fold_string_data(Json& secret, const std::string& place) {
  const Json written = core::at(secret, "/stringData");
  if (!written.is_object()) return {};
  for (const auto& [key, value] : written.items()) {
    if (!value.is_string()) return fail(fmt::format("{}: stringData.{} must be text", place, key), "put it in quotes");
    core::put(secret, core::child_pointer("/data", key), pki::base64(value.get<std::string>()));
  }
  core::erase(secret, "/stringData");
  return {};
}

Result<> add_objects(const yaml::Node& node, const std::string& file, std::vector<Manifest>& manifests) {
  if (const yaml::Node* items = node.find("items"); items != nullptr && node.text_of("kind").ends_with("List")) {
    for (const yaml::Node& item : items->items) TRY(add_objects(item, file, manifests));
    return {};
  }
  Json object = yaml::to_json(node);
  const std::string place = fmt::format("{}:{}", file, node.position.line);
  for (const auto& [pointer, key] :
       {std::pair{"/apiVersion", "apiVersion"}, {"/kind", "kind"}, {"/metadata/name", "metadata.name"}}) {
    const Json& value = core::at(object, pointer);
    if (!core::text_at(value, "").empty()) continue;
    return fail(fmt::format("{}: a Kubernetes object needs {}, as text", place, key),
                value.is_boolean() || value.is_number()
                    ? fmt::format("YAML reads the value as {}; put it in quotes", core::dump(value))
                    : "");
  }
  // What `kubectl get -o yaml` adds would make the server refuse the object.
  for (const char* pointer :
       {"/metadata/resourceVersion", "/metadata/uid", "/metadata/managedFields", "/metadata/creationTimestamp"})
    core::erase(object, pointer);
  ObjectName name = name_of(object);
  if (name.kind == "Secret" && name.group().empty()) TRY(fold_string_data(object, place));
  manifests.push_back({std::move(name), std::move(object), place});
  return {};
}

Result<std::vector<yaml::Node>> documents_of(std::string_view text, const std::string& file,
                                             yaml::ParseOptions options) {
  return yaml::parse(text, file, options).transform_error([](const core::Diagnostic& problem) {
    return fail(fmt::format("{}:{}:{}: {}", problem.file, problem.position.line, problem.position.column,
                            problem.message),
                problem.help)
        .error();
  });
}

Result<> check_distinct(const std::vector<Manifest>& manifests) {
  std::map<std::string, std::string> places;
  for (const auto& [name, object, place, is_implied] : manifests) {
    const auto [first, fresh] =
        places.emplace(fmt::format("{} {} {} {}", name.group(), name.kind,
                                   name.namespace_name.empty() ? "default" : name.namespace_name, name.name),
                       place);
    if (!fresh)
      return fail(fmt::format("{}: {} is already described at {}", place, name, first->second), "keep one of the two");
  }
  return {};
}

}  // namespace

std::string format_as(const ObjectName& name) {
  return fmt::format("{} {}{}{}", name.kind, name.namespace_name, name.namespace_name.empty() ? "" : "/", name.name);
}

Result<std::vector<fs::path>> files_below(const fs::path& path, const FolderTest& is_whole) {
  std::error_code error;
  if (!fs::is_directory(path, error) || (is_whole && is_whole(path))) return std::vector{path};
  std::vector<fs::path> files;
  std::set<fs::path> visited{fs::canonical(path, error)};  // Links may lead in a circle.
  fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    const fs::path& found = entry->path();
    const std::string extension = core::lower(found.extension().string());
    if (found.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!fs::exists(found, error)) {
      return fail(fmt::format("cannot read {}: it is a broken symbolic link", found.string()),
                  "restore the link's target, or delete the link");
    } else if (fs::is_directory(found, error)) {
      const bool is_new = visited.insert(fs::canonical(found, error)).second;
      const bool is_taken_whole = is_new && is_whole && is_whole(found);
      if (is_taken_whole) files.push_back(found);
      if (!is_new || is_taken_whole) entry.disable_recursion_pending();
    } else if (extension == ".yaml" || extension == ".yml" || extension == ".json") {
      files.push_back(found);
    }
  }
  if (error) return fail(fmt::format("cannot read {}: {}", path.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

Result<std::vector<fs::path>> sources_below(const std::vector<fs::path>& paths, const FolderTest& is_whole) {
  std::vector<fs::path> sources;
  std::set<fs::path> named;
  std::error_code ignored;
  for (fs::path path : paths) {
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (is_kustomization_file(path) && fs::is_regular_file(path, ignored) && is_whole(folder)) path = folder;
    sources.append_range(TRY(files_below(path, is_whole)));
    named.insert(std::move(path));
  }
  std::set<fs::path> parts;
  for (const fs::path& source : sources) {
    if (!is_kustomization(source)) continue;
    Bases bases = bases_of(source);
    const fs::path itself = fs::canonical(source, ignored);
    // Kustomizations in a circle would all be left out. Their builds fail instead.
    if (bases.folders.contains(itself)) return sources;
    if (bases.is_component) parts.insert(itself);
    parts.merge(bases.folders);
  }
  std::erase_if(sources, [&](const fs::path& source) {
    return !parts.empty() && !named.contains(source) && parts.contains(fs::canonical(source, ignored));
  });
  return sources;
}

ObjectName name_of(const Json& object) {
  return {core::text_at(object, "/apiVersion"), core::text_at(object, "/kind"),
          core::text_at(object, "/metadata/namespace"), core::text_at(object, "/metadata/name")};
}

Result<std::vector<Manifest>> parse_manifests(std::string_view text, const std::string& file) {
  std::vector<Manifest> manifests;
  for (const yaml::Node& document : TRY(documents_of(text, file, {}))) TRY(add_objects(document, file, manifests));
  return manifests;
}

Result<std::vector<Json>> parse_rendered(std::string_view text, const std::string& chart) {
  std::vector<core::Diagnostic> repeats;
  std::vector<Json> objects;
  for (const yaml::Node& document : TRY(documents_of(text, chart, {.times = 8, .repeated_keys = &repeats}))) {
    Json object = yaml::to_json(document);
    objects.append_range(core::list_at(object, "/items"));
    objects.push_back(std::move(object));
  }
  return objects;
}

Result<std::vector<Manifest>> load_manifests(const std::vector<fs::path>& paths, const process::Program& kubectl) {
  std::vector<Manifest> manifests;
  for (const fs::path& source : TRY(sources_below(paths))) {
    const bool is_built = is_kustomization(source);
    const std::string text = TRY(is_built ? build_kustomization(kubectl, source) : core::read_text(source));
    manifests.append_range(TRY(parse_manifests(text, is_built ? name_of_build(source) : source.string())));
  }
  TRY(check_distinct(manifests));
  std::ranges::stable_partition(manifests, [](const Manifest& each) {
    return each.name.kind == "Namespace" || each.name.kind == "CustomResourceDefinition";
  });
  return manifests;
}

}  // namespace azkctl::kube
