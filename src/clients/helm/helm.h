// The `helm` program, aimed at one cluster.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/core/clock.h"
#include "base/core/secret.h"
#include "base/process/program.h"
#include "base/process/run.h"
#include "clients/helm/release.h"
#include "engine/gate.h"

namespace azkctl::helm {

// Its copies share the major version, so that helm is asked only once.
struct Program : process::Program {
  std::function<decltype(process::run)> run = process::run;                                 // A simulation has its own.
  std::shared_ptr<std::atomic<int>> major_version = std::make_shared<std::atomic<int>>(0);  // 0 until it is asked.
};

// An error that says how to get it, unless it is installed.
Result<> require(const Program& program);

// Whether rendering it asks a repository.
bool is_remote(const Release& release);

// What a first installation leaves running, as YAML: without hooks and tests. No cluster is asked.
// The values reach helm through memory.
Result<std::string> render_alone(const Program& program, const Release& release,
                                 const std::optional<core::Version>& kubernetes, core::Duration timeout);

// The kubeconfig and the values reach it through memory: never the command line, never a disk.
struct Helm {
  const Program& program;
  core::Secret kubeconfig;
  core::Clock& clock;
  std::stop_token stop;

  Result<std::string> installed_version(const Release& release) const;
  Result<Json> installed_values(const Release& release) const;

  // The release's objects and hooks as YAML: those that it has, and those that an upgrade would leave it with.
  Result<std::string> installed_objects(const Release& release) const;
  Result<std::string> upgraded_objects(const Release& release, const std::optional<std::string>& version) const;

  // Without hooks. It need not be the latest revision.
  Result<std::string> objects_of_revision(const Release& release, std::int64_t revision) const;

  // Installs or upgrades, which deletes what the chart no longer renders. `labels` is KEY=VALUE,KEY=VALUE.
  // `starts_over` installs over a release that has only ever failed, and so runs the hooks of an installation.
  Result<> upgrade(const Release& release, const std::optional<std::string>& version, const std::string& labels,
                   bool starts_over, engine::Permit permit) const;

  // The chart's objects as YAML, after its definitions.
  Result<std::string> render(const Release& release, const std::optional<std::string>& version) const;

  Result<> uninstall(const Release& release, bool runs_hooks, engine::Permit permit) const;
};

}  // namespace azkctl::helm
