// Kubernetes versions.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::core {

// "1.34" or "1.34.3". Without a patch it stands for any patch of its minor, and sorts before them all.
struct Version {
  int major = 0;
  int minor = 0;
  std::optional<int> patch;

  bool covers(const Version& other) const {
    return major == other.major && minor == other.minor && (!patch || patch == other.patch);
  }

  auto operator<=>(const Version&) const = default;
};

// A leading "v" is accepted.
Result<Version> parse_version(std::string_view text);

std::string format_as(const Version& version);

}  // namespace azkctl::core
