// Calling into a shared library that is loaded only then. Loading libraries is most of what starting the program costs,
// and `check` seldom needs RE2, and never libcurl, OpenSSL or zlib.
#pragma once

namespace azkctl::core {

// Ends the program if the library is not installed, as the loader would have.
void* late_symbol(const char* library, const char* name);

// One of the library's functions, which its own header must have declared.
#define LATE_FUNCTION(library, name)                                                                               \
  ([] {                                                                                                            \
    static const auto function = reinterpret_cast<decltype(&(name))>(::azkctl::core::late_symbol(library, #name)); \
    return function;                                                                                               \
  }())

}  // namespace azkctl::core
