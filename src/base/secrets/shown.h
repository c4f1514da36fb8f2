// What people get to see of a document that may hold secrets. `pointer` is where the value lies in it.
#pragma once

#include <functional>
#include <string>

#include "base/secrets/detection.h"

namespace azkctl::secrets {

// For what the file has.
Json without_secrets(const Json& value, const std::string& pointer, const Places& places);

// For what was read from the cloud or the cluster. That may once have been a secret, whatever the file says now, so
// only what a reviewer needs is left: images, SKUs, versions, ids, switches, numbers and sizes. Text that is no secret
// in `written` is left too.
Json without_free_text(const Json& live, const std::string& pointer, const Places& places = {});
Json without_free_text(const Json& live, const std::string& pointer, const Places& places, const Json& written);

// Whether it is a switch, an id, a range of addresses, a size or a short number, and so safe to show under any name.
bool is_plain_text(std::string_view text);

// The pointer without its lists' indexes, since Azure reorders lists.
std::string in_any_order(std::string_view pointer);

// Calls `visit` with the pointer and the value of each text, number and switch.
void for_each_leaf(const Json& value, const std::string& pointer,
                   const std::function<void(const std::string&, const Json&)>& visit);

}  // namespace azkctl::secrets
