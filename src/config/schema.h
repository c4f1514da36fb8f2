// The file format as JSON Schema, for editors.
#pragma once

#include <string>

#include "base/core/json.h"
#include "config/shape.h"

namespace azkctl::config {

// Draft 7, which editors know best. It accepts whatever the decoder does, so it leaves the forms of values to `check`.
Json json_schema();

// A field in a sentence or three: its meaning, where it applies, its default.
std::string describe(const About& about);

}  // namespace azkctl::config
