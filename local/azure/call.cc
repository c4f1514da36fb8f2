#include "local/azure/call.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "base/pki/digest.h"

namespace azkctl::local::azure {

Fields parse_fields(std::string_view encoded) {
  std::string spaced(encoded);
  std::ranges::replace(spaced, '+', ' ');
  Fields fields;
  for (const std::string_view field : core::split(spaced, '&')) {
    const auto equals = field.find('=');
    if (equals == std::string_view::npos) continue;
    fields[http::unescape(field.substr(0, equals))] = http::unescape(field.substr(equals + 1));
  }
  return fields;
}

// The shapes are those in the recorded tests of Azure/azure-cli and Azure/azure-service-operator.
Reply reply_of(const Refusal& refusal, std::string_view provider) {
  Reply reply{.status = refusal.status};
  if (refusal.retry_after > 0) reply.headers["Retry-After"] = std::to_string(refusal.retry_after);
  if (refusal.from_gateway) reply.headers["x-ms-failure-cause"] = "gateway";
  const auto from = [&](std::string_view name) {
    return !refusal.from_gateway && core::equals_ignoring_case(provider, name);
  };

  Json error = {{"code", refusal.code}, {"message", refusal.message}};
  if (from("Microsoft.ContainerService")) {
    error["details"] = nullptr;
    error["subcode"] = "";
    reply.body = error;
    return reply;
  }
  if (from("Microsoft.Network")) error["details"] = Json::array();
  if (!refusal.cause.empty()) {
    error["message"] = "The details give the cause.";
    error["details"].push_back({{"code", refusal.cause}, {"message", refusal.message}});
  }
  reply.body = Json{{"error", error}};
  return reply;
}

http::Response response_of(const Reply& reply) {
  http::Response response{.status = reply.status, .headers = reply.headers};
  response.headers["x-ms-request-id"] = pki::random_uuid();
  response.headers["x-ms-correlation-request-id"] = pki::random_uuid();
  if (!reply.body->is_null()) {
    response.headers["Content-Type"] = "application/json; charset=utf-8";
    response.body = core::dump(*reply.body);
  }
  return response;
}

std::string message_with_help(const Error& error) {
  return error.help.empty() ? error.message : error.message + "; " + error.help;
}

std::string timestamp(core::Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss hour(time - day);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}0000Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, hour.hours().count(), hour.minutes().count(), hour.seconds().count(),
                     hour.subseconds().count());
}

}  // namespace azkctl::local::azure
