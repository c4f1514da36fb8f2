// The file's add-ons as Helm releases.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/secrets/detection.h"
#include "config/cluster.h"

namespace azkctl::helm {

struct Release {
  std::string name;
  std::string namespace_name;
  bool enabled = true;

  std::string chart;       // As helm takes it: a name, ALIAS/NAME, an oci:// reference or an absolute path.
  std::string repository;  // Empty unless the chart is a plain name.
  std::string source;      // A hash of which chart it is, whatever mirror it comes from; of a local one, its content.

  std::optional<std::string> version;
  std::optional<std::string> first_version;  // For an installation without `version`. Empty: the newest.
  core::Document values;
  core::Document first_values;    // Defaults that cannot change later, so a live release keeps what it has there.
  secrets::Places secrets;        // Within `values`.
  bool follows_previous = false;  // It is a later part of the same add-on.
  bool waits = true;              // Until its workloads are ready.
  std::string rendered_for;       // A Kubernetes minor, for a chart that must be applied again when that changes.
  std::string built_in;           // For one that a self-managed cluster has by default, its usual chart's name.
};

// With its first values laid beneath the others. `installed` are those of the live release, if that is to stay.
Release with_first_values(Release release, const Json* installed);

// What is to be rendered, for the objects that this version of a release needs before Helm makes the others.
std::optional<Release> groundwork_for(const Release& release, std::string_view version);

// The built-in ones, and then the file's in its order. An add-on that is known by name needs no chart or repository,
// and may be several releases.
Result<std::vector<Release>> releases_of(const config::Cluster& cluster);

// Those of one entry of `addons`.
Result<std::vector<Release>> releases_of_entry(const config::Cluster& cluster, std::size_t index);

}  // namespace azkctl::helm
