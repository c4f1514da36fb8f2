#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/catalog_cache.h"
#include "cli/load.h"
#include "report/cost.h"

namespace azkctl::cli {
namespace {

// In the order of `catalog::Order`.
constexpr auto size_orders = config::words("price", "cpu", "memory", "ephemeral", "name");

struct SizesFlags {
  std::string name;
  std::string location;
  std::vector<std::string> zones;
  std::string cpu;
  std::string memory;
  std::string ephemeral;
  std::string arch;
  std::string os;
  bool spot = false;
  bool retiring = false;
  std::string max_price;
  std::string sort = "price";
  std::string limit;
};

// Zero if the flag was not given.
Result<double> flag_number(std::string_view flag, std::string_view text) {
  const auto value = text.empty() ? 0.0 : core::parse_number(text);
  if (value >= 0 && value <= 1e6) return *value;
  return fail(fmt::format("{} takes a number, not '{}'", flag, text), "write it without a unit", wrong_usage);
}

Result<std::string> sizes_region(const Context& context, const SizesFlags& flags, const catalog::Catalog& catalog) {
  const std::vector<std::string> named =
      TRY(named_regions(context, flags.location.empty() ? std::vector<std::string>{} : std::vector{flags.location}));
  if (named.empty() && flags.zones.empty() && flags.max_price.empty()) return "";
  if (named.empty()) return fail("zones and prices belong to a region", "name one with --location", wrong_usage);
  if (catalog.region(named.front())) return named.front();
  const auto meant = core::nearest(named.front(), catalog.region_names());
  return fail(fmt::format("the catalog has no region '{}'", named.front()),
              meant ? fmt::format("did you mean '{}'?", *meant) : "`azkctl catalog update --location REGION` adds one");
}

Result<catalog::Query> sizes_query(const SizesFlags& flags) {
  const double vcpus = TRY(flag_number("--cpu", flags.cpu));
  const double memory = TRY(flag_number("--memory", flags.memory));
  const double ephemeral = TRY(flag_number("--ephemeral", flags.ephemeral));
  catalog::Query query{
      .name = flags.name,
      .least_vcpus = static_cast<int>(std::ceil(vcpus)),
      .least_memory_gib = memory,
      .least_ephemeral_gib = static_cast<int>(std::ceil(ephemeral)),
      .windows = flags.os == "windows",
      .spot = flags.spot,
      .retiring = flags.retiring || !flags.name.empty(),
      .order = static_cast<catalog::Order>(std::ranges::find(size_orders, flags.sort) - size_orders.begin())};
  if (!flags.arch.empty()) query.arm64 = flags.arch == "arm64";
  if (!flags.max_price.empty()) query.most_price = TRY(flag_number("--max-price", flags.max_price));
  for (const std::string& list : flags.zones) {
    for (const std::string_view zone : core::split(list, ','))
      query.zones.push_back(static_cast<int>(TRY(flag_number("--zone", zone))));
  }
  return query;
}

Result<Exit> run_sizes(Context& context, const SizesFlags& flags) {
  const catalog::Catalog catalog = open_catalog(context);
  catalog::Query query = TRY(sizes_query(flags));
  query.region = TRY(sizes_region(context, flags, catalog));
  const auto limit = static_cast<std::size_t>(TRY(flag_number("--limit", flags.limit)));
  std::vector<catalog::Listing> found = catalog::search(catalog, query);
  if (limit > 0 && found.size() > limit) found.resize(limit);

  if (context.wants_json()) {
    context.console.result_json(report::sizes_json(found, query));
  } else if (found.empty()) {
    context.console.say("No size in the catalog matches.\n");
  } else {
    context.console.result(report::sizes_text(found, query, context.console.result_style()));
    context.console.say(query.region.empty()
                            ? "With --location, zones and prices are shown too.\n"
                            : fmt::format("In {}, as of {}.\n", query.region, catalog.date(query.region)));
  }
  return Exit::Done;
}

}  // namespace

Command sizes_command() {
  const auto flags = std::make_shared<SizesFlags>();
  return {
      .name = "sizes",
      .summary = "List VM sizes, the cheapest first. Offline",
      .examples = R"(azkctl sizes -l westeurope --cpu 4 --ephemeral 128 --limit 1    # the cheapest that holds this disk
azkctl sizes --zone 1,2,3 --arch arm64 --spot                   # in the region of cluster.yaml
azkctl sizes ds_v5 --sort memory)",
      .reads_file = true,
      .options = {{"name", "Only the sizes whose name contains this text", &flags->name, "TEXT"},
                  {"-l,--location,--region", "The region [the file's region, if there is a file]", &flags->location,
                   "REGION"},
                  {"--zone,--zones", "Only the sizes that are offered in all of these zones", &flags->zones, "N,N"},
                  {"--cpu", "At least this many vCPUs", &flags->cpu, "N"},
                  {"--memory", "At least this much memory", &flags->memory, "GIB"},
                  {"--ephemeral", "Only the sizes with room for an ephemeral OS disk this large", &flags->ephemeral,
                   "GIB"},
                  {"--arch", "The architecture", &flags->arch, {}, {"x64", "arm64"}},
                  {"--os", "Show the prices for this OS [linux]", &flags->os, {}, {"linux", "windows"}},
                  {"--spot", "Show Spot prices", &flags->spot},
                  {"--retiring", "Also list the series that are being retired. A search by name always lists them",
                   &flags->retiring},
                  {"--max-price", "At most this many US dollars an hour", &flags->max_price, "USD"},
                  {"--sort", "The order [price]", &flags->sort, {}, {size_orders.begin(), size_orders.end()}},
                  {"--limit", "List only the first N sizes", &flags->limit, "N"}},
      .run = [flags](Context& context) { return run_sizes(context, *flags); }};
}

}  // namespace azkctl::cli
