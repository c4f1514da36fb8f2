// An owner for libcurl's handles.
#pragma once

#include <memory>

namespace azkctl::http {

template <auto Free>
struct LibcurlRelease {
  void operator()(auto* handle) const { Free(handle); }
};

template <typename Handle, auto Free>
using LibcurlOwner = std::unique_ptr<Handle, LibcurlRelease<Free>>;

}  // namespace azkctl::http
