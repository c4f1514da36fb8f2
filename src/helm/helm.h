// The `helm` program, aimed at one cluster.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "core/clock.h"
#include "core/secret.h"
#include "helm/release.h"
#include "process/program.h"

namespace azkctl::helm {

using process::Program;

// An error that says how to get it, unless it is installed.
Result<> require(const Program& program);

// The kubeconfig and the values reach it through memory: never the command line, never a disk.
struct Helm {
  const Program& program;
  core::Secret kubeconfig;
  core::Clock& clock;
  std::stop_token stop;

  Result<std::string> installed_version(const Release& release) const;
  Result<Json> installed_values(const Release& release) const;

  // Installs or upgrades. `labels` is KEY=VALUE,KEY=VALUE.
  Result<> upgrade(const Release& release, const std::optional<std::string>& version, const std::string& labels) const;

  // The chart's objects as YAML, with its default values.
  Result<std::string> render(const Release& release, const std::optional<std::string>& version) const;

  Result<> uninstall(const Release& release) const;
};

}  // namespace azkctl::helm
