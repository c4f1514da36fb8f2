#include "config/mirrors.h"

#include <algorithm>

#include "base/core/text.h"

namespace azkctl::config {

// The messages do not quote the value, which may hold a password.
Result<> check_package_mirror(std::string_view url) {
  const bool is_one_word = std::ranges::all_of(url, [](char c) { return c > ' ' && c < '\x7F' && c != '#'; });
  if (!is_one_word || !(url.starts_with("https://") || url.starts_with("http://")))
    return fail("mirrors.packages must be an http or https URL without spaces or '#'",
                "write it as https://mirror.example/k8s");
  if (core::split(url, '/')[2].contains('@'))
    return fail("mirrors.packages has a login in it, which every machine's customData would show",
                "use a mirror that needs none");
  return {};
}

Result<> check_image_mirror(std::string_view host) {
  if (!host.empty() &&
      core::lower(host).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-:") == std::string::npos)
    return {};
  return fail("mirrors.images must be a host, with or without a port", "write it as registry.example:5000");
}

}  // namespace azkctl::config
