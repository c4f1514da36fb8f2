#include "cli/load.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text_file.h"
#include "cli/catalog_cache.h"
#include "cli/environment.h"
#include "cli/redaction.h"
#include "config/layers.h"
#include "config/scalars.h"
#include "report/diagnostics.h"
#include "report/markdown.h"

namespace azkctl::cli {
namespace {

Result<config::Layer> read_layer(const std::string& name) {
  if (name == "-") return config::Layer{"<stdin>", TRY(core::read_standard_input())};
  if (name.ends_with(".tf"))
    return fail(name + " is a Terraform file, and -f takes a cluster.yaml",
                "`azkctl check --terraform FOLDER` reads Terraform files");
  Result<std::string> content = core::read_text(name);
  if (std::error_code ignored; !content && !std::filesystem::exists(name, ignored)) {
    content.error().help =
        std::filesystem::exists("main.tf", ignored)
            ? "`azkctl check --terraform .` reads the Terraform here; a cluster.yaml is named with -f"
            : "name the file with -f, or write one with `azkctl init NAME`";
  }
  return config::Layer{name, TRY(std::move(content)), std::filesystem::path(name).parent_path()};
}

void warn_of_unused_variables(const Context& context, const config::File& file, const config::Variables& variables) {
  for (const auto& [name, value] : variables) {
    const std::string placeholder = fmt::format("${{{}}}", name);
    const auto has_it = [&](const std::string& text) { return text.contains(placeholder); };
    if (has_it(file.text) || std::ranges::any_of(file.overlays, has_it, &config::Layer::text)) continue;
    // A secret in base64 that is passed without a name looks like a name with an empty value.
    const bool may_be_secret = value.find_first_not_of('=') == std::string::npos;
    context.console.warn({may_be_secret ? "no file has the variable of a --var that ends in '='"
                                        : fmt::format("--var {}: no file has {}", name, placeholder)});
  }
}

void waive_variables_within(std::vector<core::Diagnostic>& diagnostics, std::span<const std::string_view> keys) {
  std::erase_if(diagnostics, [&](const core::Diagnostic& each) {
    return each.rule == config::undeclared_rule &&
           std::ranges::any_of(keys, [&](std::string_view key) { return each.path.contains(key); });
  });
}

}  // namespace

std::vector<std::string> cluster_files(const Context& context) {
  return context.files.empty() ? std::vector{context.first_file()} : context.files;
}

bool is_cluster_file(const Context& context, const std::filesystem::path& path) {
  return std::ranges::any_of(cluster_files(context), [&](const std::string& name) {
    std::error_code ignored;
    return std::filesystem::equivalent(path, name, ignored);
  });
}

Result<config::File> read_cluster_file(const Context& context) {
  if (std::ranges::count(context.files, "-") > 1)
    return fail("standard input can be read only once", "give `-f -` once", wrong_usage);
  const config::Variables variables = TRY(declared_variables(context));
  std::vector<config::Layer> layers;
  for (const std::string& name : cluster_files(context)) {
    layers.push_back(TRY(read_layer(name)));
    // An empty pipe means that the program before it failed, and must not pass for an overlay that changes nothing.
    if (name == "-" && layers.size() > 1 && layers.back().text.empty())
      return fail("the overlay on standard input is empty", "for an overlay that changes nothing, write {}");
  }
  config::File file = config::decode(std::move(layers), variables);
  learn_secrets(file, context.console.redactor());
  warn_of_unused_variables(context, file, variables);
  return file;
}

Result<std::vector<yaml::Node>> merged_documents(const Context& context, const config::File& file,
                                                 config::Purpose purpose) {
  const config::Variables variables = TRY(declared_variables(context));
  std::vector<yaml::Node> documents =
      config::assemble(file, file.clusters.at(0).source.folder, variables, purpose).documents;
  for (yaml::Node& document : documents) config::type_by_field(document);
  return documents;
}

void waive_secret_variables(std::vector<core::Diagnostic>& diagnostics) {
  waive_variables_within(diagnostics, config::words(".arm.", ".body.", ".values."));
}

Result<Checked> check_cluster_file(const Context& context) {
  Checked checked{.file = TRY(read_cluster_file(context)), .catalog = open_catalog(context)};
  if (chooses(context) && !core::has_errors(checked.file.diagnostics)) TRY(chosen_clusters(context, checked.file));
  checked.diagnostics = rules::check(checked.file, checked.catalog, today(), TRY(chooser_of(context)));
  return checked;
}

Result<> print_diagnostics(Context& context, const config::File& file, std::span<const core::Diagnostic> diagnostics) {
  context.console.say(report::diagnostics_text(diagnostics, file, context.console.style()));
  if (!core::has_errors(diagnostics)) return {};
  if (context.wants_json()) context.console.result_json({{"diagnostics", report::diagnostics_json(diagnostics)}});
  if (context.output == "markdown")
    context.console.result(report::errors_markdown(report::diagnostics_text(diagnostics, file, {})));
  return fail({}, {}, already_printed);
}

Result<std::vector<config::Cluster>> admit_clusters(Context& context, const config::File& file,
                                                    std::span<const core::Diagnostic> diagnostics) {
  TRY(print_diagnostics(context, file, diagnostics));
  std::vector<config::Cluster> clusters = TRY(chosen_clusters(context, file));
  std::ranges::stable_sort(clusters, {}, [](const config::Cluster& each) {
    return std::pair(each.plane == config::Plane::Hosted, each.wave);
  });
  return clusters;
}

Result<std::vector<config::Cluster>> load_clusters(Context& context) {
  config::File file = TRY(read_cluster_file(context));
  waive_secret_variables(file.diagnostics);
  waive_variables_within(file.diagnostics, config::words(".tags.", "].labels.", ".hosted.labels.", ".taints[",
                                                         ".addons[", ".resources[", ".manifests["));
  if (context.selectors.empty()) waive_variables_within(file.diagnostics, config::words("metadata.labels."));
  return admit_clusters(context, file, file.diagnostics);
}

Result<std::vector<std::string>> named_regions(const Context& context, std::span<const std::string> flags) {
  std::vector<std::string> regions;
  const auto add = [&](const std::string& region) {
    if (!region.empty() && !std::ranges::contains(regions, region)) regions.push_back(region);
  };
  for (const std::string& flag : flags) {
    const Result<std::string> region = config::parse_region(flag);
    if (!region) return fail(region.error().message, region.error().help, wrong_usage);
    add(*region);
  }
  std::error_code ignored;
  if (!flags.empty() ||
      (cluster_files(context) == std::vector{std::string(usual_file)} && !std::filesystem::exists(usual_file, ignored)))
    return regions;
  const config::File file = TRY(read_cluster_file(context));
  for (const config::Cluster& cluster : TRY(chosen_clusters(context, file))) add(cluster.location);
  return regions;
}

rules::Date today() { return core::date_of(core::SystemClock().now()); }

Result<config::Variables> declared_variables(const Context& context) {
  config::Variables variables;
  for (const std::string& setting : context.variables) {
    const std::string name = setting.substr(0, setting.find('='));
    // An invalid name may be a secret in the wrong place, so the error does not repeat it.
    if (!config::is_variable_name(name)) {
      return fail("--var takes NAME=VALUE or NAME", "a name has letters, digits and '_', and no digit first",
                  wrong_usage);
    }
    const bool is_given = name.size() < setting.size();
    const std::string value = is_given ? setting.substr(name.size() + 1) : variable(name.c_str());
    // A CI system passes a secret that it does not have as empty text.
    if (!is_given && value.empty()) {
      // A name with lower-case letters may be the value of a `$NAME` that the shell has expanded.
      if (std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; })) {
        return fail("a --var names an environment variable that is not set, or is empty",
                    "write --var NAME, and not --var $NAME", wrong_usage);
      }
      return fail(fmt::format("--var {0}: the environment has no {0}, or it is empty", name),
                  fmt::format("set it, or write --var {}=VALUE", name), wrong_usage);
    }
    if (core::parse_json(core::dump(value)) != Json(value))
      return fail(fmt::format("--var {}: the value is not UTF-8", name), {}, wrong_usage);
    variables[name] = value;
  }
  return variables;
}

}  // namespace azkctl::cli
