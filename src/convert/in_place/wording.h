// A finding's words, with another language's names in place of our keys.
#pragma once

#include <string>
#include <string_view>

#include "base/core/diagnostic.h"
#include "convert/in_place/names.h"

namespace azkctl::convert {

// The finding's path must still be one of our file. A remedy that the language cannot express is left out of the help.
void reword(core::Diagnostic& finding, Language language);

// Text about pools, which may also speak of Kubernetes' objects.
std::string reworded(std::string_view text, Language language);

}  // namespace azkctl::convert
