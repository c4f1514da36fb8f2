#include "base/core/late_library.h"

#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/format.h>

namespace azkctl::core {

void* late_symbol(const char* library, const char* name) {
  void* const loaded = ::dlopen(library, RTLD_LAZY);
  if (void* symbol = loaded != nullptr ? ::dlsym(loaded, name) : nullptr) return symbol;
  fmt::print(stderr, "error: cannot load {} from {}\n  help: build or install azkctl again\n", name, library);
  std::_Exit(1);
}

}  // namespace azkctl::core
