#include "cli/fit_input.h"

#include <atomic>
#include <ranges>

#include <fmt/format.h>

#include "base/core/task_group.h"
#include "base/core/text.h"
#include "base/core/text_file.h"
#include "cli/environment.h"
#include "cli/load.h"
#include "clients/helm/chart_folder.h"
#include "clients/helm/helm.h"
#include "clients/kube/kustomize.h"
#include "fit/workload/inventory.h"
#include "incluster/local_files.h"
#include "report/diagnostics.h"

namespace azkctl::cli {
namespace {

// For all add-ons together, and for each kustomization of the file. `fit` leaves out what has not arrived by then.
constexpr core::Duration server_timeout = std::chrono::seconds(8);
constexpr core::Duration program_timeout = std::chrono::minutes(2);

constexpr auto left_unfetched = "the manifests must be fetched from a server, and --offline is given";

std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

// One release of an add-on.
struct Rendering {
  std::string path;  // In the cluster's file.
  helm::Release release;
  Result<std::string> text;  // An error from the start, if the add-on's entry gives no release.
};

// Without the built-in ones, whose pods are the system's. Each entry is read separately, so that a mistake in
// one does not affect the others.
std::vector<Rendering> addon_releases(config::Cluster cluster) {
  const std::vector<config::Addon>& written = cluster.addons;
  if (const std::string mirror = variable("AZKCTL_MIRROR_CHARTS"); !mirror.empty())
    cluster.mirrors.default_charts = mirror;
  std::vector<Rendering> all;
  for (std::size_t index = 0; index < written.size(); ++index) {
    if (!written[index].enabled) continue;
    const std::string path = config::item_path("spec.addons", index) + ".name";
    Result<std::vector<helm::Release>> releases = helm::releases_of_entry(cluster, index);
    if (!releases) all.push_back({path, {.name = written[index].name}, std::unexpected(releases.error())});
    for (helm::Release& release : std::move(releases).value_or(std::vector<helm::Release>())) {
      if (release.built_in.empty()) all.push_back({path, std::move(release)});
    }
  }
  return all;
}

// By the label that Helm's conventions give a release's objects.
bool has_workload_of(const yaml::Node& object, const std::string& release) {
  if (const yaml::Node* items = object.find("items"))
    return std::ranges::any_of(items->items, [&](const yaml::Node& item) { return has_workload_of(item, release); });
  const std::string kind = object.text_of("kind");
  const yaml::Node* metadata = object.find("metadata");
  const yaml::Node* labels = metadata != nullptr ? metadata->find("labels") : nullptr;
  return (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "Pod") && labels != nullptr &&
         labels->text_of("app.kubernetes.io/instance") == release;
}

// The first mistake in a chart's objects, which the user can do little about.
Result<> check_rendered(const std::string& text, const std::string& file) {
  std::vector<core::Diagnostic> found;
  const std::vector<workload::Document> documents = workload::parse_documents(text, file, found);
  found.append_range(workload::take_inventory(documents, {.provisions_nodes = true}).diagnostics);
  const auto error = std::ranges::find(found, core::Severity::Error, &core::Diagnostic::severity);
  if (error == found.end()) return {};
  return fail(fmt::format("line {} of what its chart renders: {}", error->position.line, error->message));
}

class ManifestReader {
 public:
  ManifestReader(const Context& context, const config::Cluster& cluster, const ManifestSources& sources)
      : context_(context), cluster_(cluster), sources_(sources), addons_(addon_releases(cluster)) {}

  Result<> read_paths() {
    const std::vector<std::filesystem::path> paths(sources_.paths.begin(), sources_.paths.end());
    const auto is_whole = [&](const std::filesystem::path& folder) {
      return helm::is_chart(folder) || (!kubectl_.path.empty() && kube::is_kustomization(folder));
    };
    bool names_addon = false;
    for (const std::filesystem::path& source : TRY(kube::sources_below(paths, is_whole))) {
      if (source == "-") {
        manifests_.add("<stdin>", TRY(core::read_standard_input(workload::largest_manifest)));
      } else if (kube::is_kustomization(source) && !kubectl_.path.empty()) {
        TRY(read_kustomization(source, false));
      } else if (!helm::is_chart(source)) {
        TRY(read_file(source, false));
      } else if (is_chart_of_addon(source)) {
        names_addon = true;
      } else {
        TRY(read_chart(source));
      }
    }
    // An empty pipe means that the program before it failed, and must not pass for "everything fits".
    if (paths.empty() || names_addon || !manifests_.empty()) return {};
    return fail("there is no Kubernetes object in " + core::join(sources_.paths, ", "),
                "name manifests, or folders with .yaml, .yml or .json files, a kustomization or a chart");
  }

  void read_own_manifests() {
    const auto sources = kube::sources_below(incluster::manifest_paths(cluster_, variable("HOME")));
    if (!sources) leave_out("the file's manifests", "spec.manifests", sources.error());
    for (const std::filesystem::path& source : sources.value_or(std::vector<std::filesystem::path>())) {
      const Result<> read = kube::is_kustomization(source) ? read_kustomization(source, true) : read_file(source, true);
      if (!read) leave_out(source.lexically_normal(), "spec.manifests", read.error());
    }
  }

  void read_addons() {
    std::erase_if(addons_, [&](const Rendering& each) {
      return std::ranges::any_of(manifests_.documents, [&](const workload::Document& document) {
        return !document.is_fallback && has_workload_of(document.root, each.release.name);
      });
    });
    render_addons();
    for (const auto& [path, release, text] : addons_) {
      const std::string file = fmt::format("<add-on {}>", release.name);
      const Result<> sound = text.and_then([&](const std::string& each) { return check_rendered(each, file); });
      if (sound) {
        manifests_.add(file, *text, release.namespace_name, true);
      } else {
        leave_out("the add-on " + release.name, path, sound.error());
      }
    }
  }

  Manifests manifests() && { return std::move(manifests_); }

 private:
  bool is_chart_of_addon(const std::filesystem::path& folder) const {
    return std::ranges::any_of(addons_, [&](const Rendering& each) {
      return !helm::is_remote(each.release) && real_path(each.release.chart) == real_path(folder);
    });
  }

  void add(const std::string& file, const std::string& text, bool is_own) {
    manifests_.add(file, text, is_own ? "default" : "", is_own);
  }

  Result<> read_file(const std::filesystem::path& file, bool is_own) {
    if (!is_cluster_file(context_, file) && seen_.insert(real_path(file)).second)
      add(file.lexically_normal(), TRY(core::read_text(file, workload::largest_manifest)), is_own);
    return {};
  }

  // If a PATH's remote base cannot be fetched, that is only a warning.
  Result<> read_kustomization(const std::filesystem::path& folder, bool is_own) {
    if (!seen_.insert(real_path(folder)).second) return {};
    const bool is_remote = kube::bases_of(folder).has_remote;
    const Result<std::string> text =
        is_remote && sources_.offline
            ? fail(left_unfetched)
            : kube::build_kustomization(kubectl_, folder, is_remote && is_own ? server_timeout : program_timeout);
    if (!text && (is_own || !is_remote)) return std::unexpected(text.error());
    if (text) {
      add(kube::name_of_build(folder), *text, is_own);
    } else {
      leave_out(folder.lexically_normal(), std::nullopt, text.error());
    }
    return {};
  }

  Result<> read_chart(const std::filesystem::path& folder) {
    const std::optional<helm::Release> release = helm::release_of_folder(folder, sources_.namespace_name);
    if (!release || !seen_.insert(real_path(folder)).second) return {};
    const auto text = helm::render_alone(helm_, *release, cluster_.kubernetes_version, program_timeout);
    if (!text) return core::fail_in(folder.string(), text.error());
    add(fmt::format("<helm template {}>", folder.lexically_normal().string()), *text, false);
    return {};
  }

  void render_addons() {
    constexpr std::size_t most_at_once = 8;
    std::atomic<std::size_t> next = 0;
    core::SystemClock clock;
    const core::Time deadline = clock.now() + server_timeout;
    core::TaskGroup workers(clock);
    for (std::size_t worker = 0; worker < std::min(most_at_once, addons_.size()); ++worker) {
      workers.spawn([&] {
        for (std::size_t index = next++; index < addons_.size(); index = next++)
          render(addons_[index], std::max(deadline - clock.now(), core::Duration(1)));
      });
    }
    workers.wait();
  }

  void render(Rendering& addon, core::Duration time_left) const {
    if (!addon.text) return;
    const bool is_remote = helm::is_remote(addon.release);
    addon.text = is_remote && sources_.offline ? fail(left_unfetched)
                                               : helm::render_alone(helm_, addon.release, cluster_.kubernetes_version,
                                                                    is_remote ? time_left : program_timeout);
  }

  // `path` is where the cluster's file names it, if it does.
  void leave_out(const std::string& what, const std::optional<std::string>& path, const Error& error) {
    core::Diagnostic warning = path ? cluster_.source.diagnose({}, *path, {}) : core::Diagnostic{.file = what};
    warning.severity = core::Severity::Warning;
    warning.rule = "not-modelled";
    warning.message = fmt::format("the pods of {} are not counted", what);
    warning.note = context_.console.redacted(error).message;
    warning.help = error.help.empty() ? "to count them, give their manifests as a PATH" : error.help;
    manifests_.diagnostics.push_back(std::move(warning));
    manifests_.uncounted.push_back(what);
  }

  const Context& context_;
  const config::Cluster& cluster_;
  const ManifestSources& sources_;
  const process::Program kubectl_ = find_tool("kubectl");
  const helm::Program helm_{find_tool("helm")};
  std::vector<Rendering> addons_;
  std::set<std::filesystem::path> seen_;
  Manifests manifests_;
};

}  // namespace

void Manifests::add(const std::string& file, std::string_view text, const std::string& namespace_name,
                    bool is_fallback) {
  const auto [entry, is_new] = texts.try_emplace(file, text);
  if (!is_new) return;
  for (workload::Document& document : workload::parse_documents(entry->second, file, diagnostics)) {
    document.namespace_name = namespace_name;
    document.is_fallback = is_fallback;
    documents.push_back(std::move(document));
  }
}

Result<Manifests> read_manifests(const Context& context, const config::Cluster& cluster,
                                 const ManifestSources& sources) {
  ManifestReader reader(context, cluster, sources);
  TRY(reader.read_paths());
  if (!sources.is_live) {
    reader.read_own_manifests();
    reader.read_addons();
  }
  return std::move(reader).manifests();
}

std::string with_excerpts(std::span<const core::Diagnostic> diagnostics, const Manifests& manifests,
                          const config::File& file, const report::Style& style) {
  std::string text;
  for (const auto run :
       diagnostics | std::views::chunk_by([](const auto& a, const auto& b) { return a.file == b.file; })) {
    const auto source = manifests.texts.find(run.front().file);
    text += source != manifests.texts.end() ? report::diagnostics_text(run, source->second, style)
                                            : report::diagnostics_text(run, file, style);
  }
  return text;
}

}  // namespace azkctl::cli
