#include "clients/helm/helm.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "catalog/removed_apis.h"

namespace azkctl::helm {
namespace {

// Helm's own limit holds for each hook and for the wait, so ours is a few times that.
constexpr auto timeout_flag = "--timeout=10m";
constexpr auto helm_timeout = std::chrono::minutes(45);

constexpr auto how_to_get_helm = "get it from https://helm.sh, or as conda-forge's kubernetes-helm";

std::string error_in(const process::Output& output) {
  const auto start = output.errors.rfind("Error: ", output.errors.find("\nError: ") + 1);
  const std::string_view words =
      std::string_view(output.errors)
          .substr(start == std::string::npos ? 0 : start + std::string_view("Error: ").size());
  return core::printable(core::trim(words));
}

// Flags are written --NAME=VALUE and the operands follow "--", so that no text of the user's can pass for a flag.
Result<std::string> invoke(const Helm& helm, const Release& release, std::vector<std::string> arguments,
                           const std::vector<std::string>& operands = {}, std::string_view input = "") {
  TRY(require(helm.program));
  const std::string verb = arguments[0];
  const process::MemoryFile kubeconfig = TRY(process::MemoryFile::holding(helm.kubeconfig.reveal()));
  arguments.insert(arguments.end(),
                   {"--kubeconfig=" + kubeconfig.path(), "--namespace=" + release.namespace_name, "--", release.name});
  arguments.append_range(operands);

  const process::Output output =
      TRY(helm.program.run({.program = helm.program.path,
                            .arguments = std::move(arguments),
                            .shared_descriptor = kubeconfig.descriptor(),
                            .environment = helm.program.environment},
                           input, helm_timeout, helm.clock, helm.stop, process::Role::Worker));
  if (output.succeeded) return output.text;
  return fail(fmt::format("helm {}: {}", verb, error_in(output)));
}

// Helm 4 applies on the server, and stops at a field that another has written since, as Calico's operator does with its
// address pools: github.com/tigera/operator/issues/5102. Helm 3 overwrites such a field, and lacks these flags.
Result<std::vector<std::string>> overwrite_flags(const Helm& helm) {
  TRY(require(helm.program));
  std::atomic<int>& major = *helm.program.major_version;
  if (major == 0) {
    const process::Output version = TRY(helm.program.run(
        {.program = helm.program.path, .arguments = {"version", "--short"}, .environment = helm.program.environment},
        "", helm_timeout, helm.clock, helm.stop, process::Role::Worker));
    major = version.text.starts_with("v3.") ? 3 : 4;
  }
  if (major == 3) return {};
  return std::vector<std::string>{"--server-side=true", "--force-conflicts"};
}

std::vector<std::string> chart_flags(const Release& release, const std::optional<std::string>& version) {
  std::vector<std::string> flags;
  if (version) flags.push_back("--version=" + *version);
  if (!release.repository.empty()) flags.push_back("--repo=" + release.repository);
  return flags;
}

}  // namespace

Result<> require(const Program& program) {
  if (!program.path.empty()) return {};
  return fail("add-ons need the program helm, which is not on PATH", how_to_get_helm);
}

bool is_remote(const Release& release) { return !release.chart.starts_with('/'); }

Result<std::string> render_alone(const Program& program, const Release& release,
                                 const std::optional<core::Version>& kubernetes, core::Duration timeout) {
  if (program.path.empty()) return fail("a chart needs the program helm, which is not on PATH", how_to_get_helm);
  std::vector<std::string> arguments{"template", "--no-hooks", "--values=-", "--kubeconfig=/dev/null",
                                     "--namespace=" + release.namespace_name};
  arguments.append_range(chart_flags(release, release.version ? release.version : release.first_version));
  if (kubernetes) arguments.push_back(fmt::format("--kube-version={}", *kubernetes));
  // Without a cluster Helm knows no kinds, and a chart that asks for one would fall back to an API that is gone.
  for (const catalog::RemovedApi& api : catalog::removed_apis()) {
    if (!api.successor.empty() && (!kubernetes || api.is_gone_in(*kubernetes)))
      arguments.push_back(fmt::format("--api-versions={}/{}", api.successor, api.kind));
  }
  arguments.insert(arguments.end(), {"--", release.name, release.chart});

  core::SystemClock clock;
  const core::Time start = clock.now();
  Result<process::Output> output =
      program.run({.program = program.path, .arguments = std::move(arguments), .environment = program.environment},
                  core::dump(*with_first_values(release, nullptr).values), timeout, clock, {}, process::Role::Worker);
  if (!output && clock.now() - start >= timeout) return fail("helm template: there was no answer in time");
  if (!output) return std::unexpected(output.error());
  if (output->succeeded) return std::move(output->text);
  return fail("helm template: " + error_in(*output));
}

Result<std::string> Helm::installed_version(const Release& release) const {
  const std::string metadata = TRY(invoke(*this, release, {"get", "metadata", "--output=json"}));
  return core::text_at(TRY(core::parse_json(metadata)), "/version");
}

Result<Json> Helm::installed_values(const Release& release) const {
  return invoke(*this, release, {"get", "values", "--output=json"}).and_then(core::parse_json);
}

Result<std::string> Helm::installed_objects(const Release& release) const {
  const std::string hooks = TRY(invoke(*this, release, {"get", "hooks"}));
  return hooks + "\n---\n" + TRY(invoke(*this, release, {"get", "manifest"}));
}

Result<std::string> Helm::objects_of_revision(const Release& release, std::int64_t revision) const {
  return invoke(*this, release, {"get", "manifest", fmt::format("--revision={}", revision)});
}

// `template` goes on beside a pending revision, where `upgrade --dry-run` would not.
Result<std::string> Helm::upgraded_objects(const Release& release, const std::optional<std::string>& version) const {
  std::vector<std::string> arguments{"template", "--is-upgrade", "--dry-run=server", "--values=-"};
  arguments.append_range(chart_flags(release, version));
  return invoke(*this, release, arguments, {release.chart}, core::dump(*release.values));
}

Result<> Helm::upgrade(const Release& release, const std::optional<std::string>& version, const std::string& labels,
                       bool starts_over, engine::Permit /*permit*/) const {
  std::vector<std::string> arguments{"upgrade", "--install", "--reset-values", "--history-max=5"};
  if (starts_over) arguments = {"install", "--replace"};
  arguments.insert(arguments.end(), {"--create-namespace", "--values=-", timeout_flag, "--labels=" + labels});
  arguments.append_range(TRY(overwrite_flags(*this)));
  if (release.waits) arguments.emplace_back("--wait");
  arguments.append_range(chart_flags(release, version));
  TRY(invoke(*this, release, arguments, {release.chart}, core::dump(*release.values)));
  return {};
}

Result<std::string> Helm::render(const Release& release, const std::optional<std::string>& version) const {
  std::vector<std::string> arguments{"template", "--include-crds", "--values=-"};
  arguments.append_range(chart_flags(release, version));
  return invoke(*this, release, arguments, {release.chart}, core::dump(*release.values));
}

Result<> Helm::uninstall(const Release& release, bool runs_hooks, engine::Permit /*permit*/) const {
  std::vector<std::string> arguments{"uninstall", "--ignore-not-found", "--wait", timeout_flag};
  if (!runs_hooks) arguments.emplace_back("--no-hooks");
  TRY(invoke(*this, release, arguments));
  return {};
}

}  // namespace azkctl::helm
