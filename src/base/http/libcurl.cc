#include "base/http/libcurl.h"

#include <curl/curl.h>

namespace azkctl::http {

void FreeEasyHandle::operator()(void* handle) const { LIBCURL(curl_easy_cleanup)(handle); }
void FreeMultiHandle::operator()(void* handle) const { LIBCURL(curl_multi_cleanup)(handle); }
void FreeInLibcurl::operator()(curl_slist* list) const { LIBCURL(curl_slist_free_all)(list); }
void FreeInLibcurl::operator()(Curl_URL* url) const { LIBCURL(curl_url_cleanup)(url); }
void FreeInLibcurl::operator()(char* text) const { LIBCURL(curl_free)(text); }

}  // namespace azkctl::http
