// Detecting secrets by their names and shapes. A value is secret first of all by where it comes from, such as a
// variable. This finds the secrets that are written out in a file.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/core/json.h"

namespace azkctl::secrets {

inline constexpr std::string_view masked = "(secret)";

// JSON pointers to the secrets within a document.
using Places = std::set<std::string>;

// As adminPassword, DB_PASSWORD or license-key, but not secretName.
bool is_secret_name(std::string_view name);

// The text without the passwords of its URLs and connection strings, its signatures, keys and certificates.
std::string without_secret_shapes(std::string_view text);

// `pointer` is where the value lies in its document, and starts each place.
Places detected_in(const Json& value, const std::string& pointer = {});

}  // namespace azkctl::secrets
