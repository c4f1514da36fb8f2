#include "local/azure/request_log.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

namespace azkctl::local::azure {
namespace {

constexpr auto mask = "Masked-Secret-0000";

void mask_parameters(Json& parameters) {
  if (!parameters.is_array()) parameters = Json::array();
  for (Json& parameter : parameters) parameter = {{"name", core::text_at(parameter, "/name")}, {"value", mask}};
}

// The masks keep their type, so that a log can still be checked against Azure's schemas.
void mask_secrets(Json& value) {
  constexpr std::array secret_keys{"password", "secret", "protectedSettings"};
  if (!value.is_structured()) return;
  for (const auto& [key, item] : value.items()) {
    const bool is_secret = std::ranges::any_of(
        secret_keys, [&](const char* ending) { return core::lower(key).ends_with(core::lower(ending)); });
    if (is_secret && item.is_string()) {
      item = mask;
    } else if (core::lower(key).ends_with("protectedsettings")) {
      item = Json::object();
    } else if (core::equals_ignoring_case(key, "protectedParameters")) {
      mask_parameters(item);
    } else {
      mask_secrets(item);
    }
  }
}

}  // namespace

Json log_entry(const http::Request& request, const Call& call, int status) {
  Json entry = {{"method", request.method}, {"url", request.url}, {"body", *call.body}, {"status", status}};
  mask_secrets(entry["body"]);
  return entry;
}

}  // namespace azkctl::local::azure
