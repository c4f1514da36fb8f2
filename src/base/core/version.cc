#include "base/core/version.h"

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::core {

Result<Version> parse_version(std::string_view text) {
  const auto parts = split(text.starts_with('v') ? text.substr(1) : text, '.');
  std::vector<int> numbers;
  for (const std::string_view part : parts) {
    const auto number = parse_integer(part);
    if (number && *number < 10'000 && part.find_first_of("+-") == std::string_view::npos) {
      numbers.push_back(static_cast<int>(*number));
    }
  }
  if (numbers.size() != parts.size() || parts.size() < 2 || parts.size() > 3) {
    return fail(fmt::format("'{}' is not a Kubernetes version", text), "write it as 1.34 or 1.34.3");
  }
  Version version{.major = numbers[0], .minor = numbers[1]};
  if (numbers.size() == 3) version.patch = numbers[2];
  return version;
}

std::string format_as(const Version& version) {
  return version.patch ? fmt::format("{}.{}.{}", version.major, version.minor, *version.patch)
                       : fmt::format("{}.{}", version.major, version.minor);
}

}  // namespace azkctl::core
