#include "ops/catalog_update.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "catalog/replies.h"
#include "clients/arm/api.h"

namespace azkctl::ops {
namespace {

Result<Json> fetch_price_page(const Session& session, http::Transport& transport, const std::string& url) {
  constexpr int most_attempts = 5;
  for (int attempt = 1;; ++attempt) {
    const http::Response response = TRY(transport.send({.url = url}, session.stop));
    if (response.ok()) return core::parse_json(response.body);
    if ((response.status != 429 && response.status < 500) || attempt == most_attempts) {
      return fail(fmt::format("the price list answered with status {}", response.status));
    }
    const std::int64_t seconds =
        core::parse_integer(http::header(response.headers, "Retry-After")).value_or(1 << attempt);
    if (!session.clock.sleep_for(std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, 120)), session.stop)) {
      return core::interrupted();
    }
  }
}

}  // namespace

Result<catalog::Survey> survey_region(const Session& session, const ResourceId& subscription, const std::string& region,
                                      const catalog::Catalog& known) {
  return catalog::read_survey(TRY(session.arm.list(arm::skus_path(subscription, region))), region, known);
}

Result<> fetch_prices(const Session& session, http::Transport& transport, const std::string& url,
                      catalog::Survey& survey) {
  const http::Url origin = TRY(http::parse_url(url));
  const std::string filter = fmt::format(
      "serviceName eq 'Virtual Machines' and priceType eq 'Consumption' and armRegionName eq '{}'", survey.region.name);
  std::set<std::string> visited;
  for (std::string next = url + "?$filter=" + http::escape(filter); !next.empty() && visited.insert(next).second;) {
    // A link may repeat the filter with its spaces unescaped.
    for (auto space = next.find(' '); space != std::string::npos; space = next.find(' ')) next.replace(space, 1, "%20");
    if (!TRY(http::parse_url(next)).same_origin(origin)) return fail("the price list links to another host");
    const Json page = TRY(fetch_price_page(session, transport, next));
    catalog::read_prices(page, survey);
    next = core::text_at(page, "/NextPageLink");
  }
  return {};
}

}  // namespace azkctl::ops
