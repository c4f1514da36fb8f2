// Fetches today's sizes, zones and prices of a region.
#pragma once

#include <string>

#include "catalog/catalog.h"
#include "job/session.h"

namespace azkctl::ops {

// With the prices of `known`. No listings: the subscription has no such region.
Result<catalog::Survey> survey_region(const Session& session, const ResourceId& subscription, const std::string& region,
                                      const catalog::Catalog& known);

// From the Retail Prices API at `url`, which takes no token.
Result<> fetch_prices(const Session& session, http::Transport& transport, const std::string& url,
                      catalog::Survey& survey);

}  // namespace azkctl::ops
