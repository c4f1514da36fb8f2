// libcurl, which is loaded when it is first called, with the fifteen libraries that it brings.
#pragma once

#include <memory>

#include "base/core/late_library.h"

struct curl_slist;
struct Curl_URL;

namespace azkctl::http {

// One of its functions, as LIBCURL(curl_easy_init)().
#define LIBCURL(name) LATE_FUNCTION("libcurl.so.4", name)

// libcurl's two kinds of handle are both void, so each has a deleter of its own.
struct FreeEasyHandle {
  void operator()(void* handle) const;
};
struct FreeMultiHandle {
  void operator()(void* handle) const;
};
struct FreeInLibcurl {
  void operator()(curl_slist* list) const;
  void operator()(Curl_URL* url) const;
  void operator()(char* text) const;
};

template <typename Handle, typename Free = FreeInLibcurl>
using LibcurlOwner = std::unique_ptr<Handle, Free>;

}  // namespace azkctl::http
