// Reading the values of a live body as the file's. What is absent or unknown is none.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "base/core/version.h"
#include "config/codec.h"

namespace azkctl::blueprint {

std::optional<int> number_at(const Json& body, std::string_view pointer);
std::optional<core::Version> version_at(const Json& body, std::string_view pointer);
std::vector<int> zones_at(const Json& body, std::string_view pointer);

template <typename Choice>
std::optional<Choice> choice_at(const Json& body, std::string_view pointer) {
  const auto choice = config::parse_choice<Choice>(core::text_at(body, pointer));
  return choice ? std::optional(*choice) : std::nullopt;
}

}  // namespace azkctl::blueprint
