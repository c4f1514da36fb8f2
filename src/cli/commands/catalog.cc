#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/azure.h"
#include "cli/catalog_cache.h"
#include "cli/load.h"
#include "ops/catalog_update.h"

namespace azkctl::cli {
namespace {

// A region whose prices cannot be fetched keeps its old prices, and still gets new sizes and zones.
Result<std::vector<catalog::Survey>> survey_regions(const Context& context, std::span<const std::string> regions,
                                                    const catalog::Catalog& known) {
  const std::string prices_url = TRY(choose_endpoint(context.cloud)).prices_url;
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const ResourceId subscription = ResourceId::of_subscription(TRY(azure->default_subscription()));
  std::vector<catalog::Survey> surveys;
  for (const std::string& region : regions) {
    catalog::Survey survey = TRY(ops::survey_region(azure->session(), subscription, region, known));
    context.console.say(fmt::format("{}: {}\n", region, core::counted(std::ssize(survey.listings), "size")));
    if (survey.listings.empty()) continue;
    if (const Result<> priced = ops::fetch_prices(azure->session(), azure->transport(), prices_url, survey); !priced) {
      if (priced.error().code == core::codes::interrupted) return core::interrupted();
      context.console.warn({fmt::format("{} keeps its old prices: {}", region, priced.error().message)});
    }
    surveys.push_back(std::move(survey));
  }
  if (surveys.empty())
    return fail(fmt::format("Azure lists no sizes in {}, so the catalog is unchanged", core::join(regions, ", ")),
                "check the region's name");
  return surveys;
}

Result<Exit> run_catalog_update(Context& context, const std::vector<std::string>& locations) {
  const std::filesystem::path path = TRY(catalog_cache_path(context));
  const catalog::Catalog known = open_catalog(context);
  std::vector<std::string> regions = TRY(named_regions(context, locations));
  if (regions.empty()) regions = known.region_names();
  const std::vector<catalog::Survey> surveys = TRY(survey_regions(context, regions, known));

  const rules::Date day = today();
  const std::string date = fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()),
                                       static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
  TRY(core::replace_file(path, known.cache_with(surveys, date)));
  if (context.wants_json()) {
    Json updated = Json::array();
    for (const catalog::Survey& survey : surveys) updated.push_back(survey.region.name);
    context.console.result_json({{"file", path.string()}, {"regions", updated}});
  } else {
    context.console.result(
        fmt::format("Updated {} in {}.\n", core::counted(std::ssize(surveys), "region"), path.string()));
  }
  return Exit::Done;
}

}  // namespace

Command catalog_command() {
  const auto locations = std::make_shared<std::vector<std::string>>();
  return {.name = "catalog",
          .summary = "Refresh the sizes, zones and prices that `check` uses",
          .formats = {},
          .subcommands = {
              {.name = "update",
               .summary = "Fetch sizes, zones and prices from Azure into a cache, which overrides the built-in catalog",
               .examples =
                   R"(azkctl catalog update                    # the regions of cluster.yaml, or all if there is no file
azkctl catalog update -l westeurope -l eastus2)",
               .reads_file = true,
               .connects = true,
               .options = {{"-l,--location,--region", "A region to refresh", locations.get(), "REGION"}},
               .run = [locations](Context& context) { return run_catalog_update(context, *locations); }}}};
}

}  // namespace azkctl::cli
