// The remedies of a finding. Each is made once, as words and as edits, so that the two cannot disagree.
#pragma once

#include <concepts>
#include <span>
#include <string>

#include "base/core/diagnostic.h"

namespace azkctl::rules {

// A remedy without words is left out.
struct Remedy {
  std::string words;
  core::Fix fix;
};

// "use sizeGiB: 50 (REMARK)". The value is YAML.
Remedy use(const std::string& path, const std::string& value, const std::string& remark = {});

Remedy use(const std::string& path, std::integral auto value, const std::string& remark = {}) {
  return use(path, std::to_string(value), remark);
}

template <typename Value>
  requires requires(Value value) { format_as(value); }
Remedy use(const std::string& path, const Value& value, const std::string& remark = {}) {
  return use(path, std::string(format_as(value)), remark);
}

// "remove maxSurge".
Remedy drop(const std::string& path);

// A remedy that no edit of the file can express.
inline Remedy advise(std::string words) { return {.words = std::move(words)}; }

// Two edits that work only together.
Remedy both(Remedy first, const Remedy& second);

// "use A, or B, or remove C".
std::string help_from(std::span<const Remedy> remedies);

}  // namespace azkctl::rules
