#include "ops/list.h"

#include <ranges>

#include <nlohmann/json.hpp>

#include "cli/catalog_cache.h"
#include "cli/prepare.h"
#include "cli/subject.h"
#include "report/list.h"

namespace azkctl::cli {
namespace {

// A cluster of the file that is not chosen must not pass for one that the file lacks.
void keep_chosen_rows(ops::Listing& listing, const Context& context, bool has_file) {
  std::erase_if(listing.clusters, [&](const ops::ListedCluster& row) {
    if (has_file) return row.drift == ops::Drift::NotInFile;
    return std::ranges::none_of(context.clusters, std::bind_front(core::equals_ignoring_case, row.target.cluster.name));
  });
}

void print_listing(Context& context, const ops::Listing& listing,
                   const std::map<std::string, std::string>& subscriptions) {
  std::vector<std::string> errors;
  for (const Error& error : listing.errors) {
    context.console.complain(error);
    errors.push_back(context.console.redacted(error).message);
  }
  if (context.wants_json()) {
    context.console.result_json({{"clusters", report::list_json(listing.clusters)}, {"errors", errors}});
  } else {
    context.console.result(report::list_text(listing.clusters, subscriptions, context.console.result_style()));
  }
}

Result<Exit> run_list(Context& context, std::span<const std::string> only_subscriptions) {
  std::set<std::string> subscriptions;
  for (const std::string& word : only_subscriptions) subscriptions.insert(TRY(parse_subscription(word)));
  const bool has_file = !context.files.empty() || !context.selectors.empty();
  Prepared prepared;
  if (has_file) {
    prepared = TRY(read_for_apply(context, {}));
  } else {
    prepared.azure = TRY(Azure::open(context));
    prepared.checked.catalog = open_catalog(context);
  }
  std::map<std::string, std::string> visible;
  for (const auto& [id, name, state] : TRY(prepared.azure->visible_subscriptions())) {
    if (state != "Disabled" && state != "Deleted") visible[core::lower(id)] = name;
  }
  if (subscriptions.empty()) {
    subscriptions.insert_range(visible | std::views::keys);
    for (const Target& target : prepared.targets) subscriptions.insert(core::lower(target.subscription));
  }

  const Session& session = prepared.azure->session();
  const catalog::Catalog& catalog = prepared.checked.catalog;
  ops::Listing listing = TRY(ops::list_clusters(session, std::vector(std::from_range, subscriptions), catalog));
  if (has_file) TRY(ops::compare_with_file(listing, session, prepared.targets, prepared.files, catalog));
  std::erase_if(listing.clusters, [&](const ops::ListedCluster& row) {
    return !subscriptions.contains(core::lower(row.target.subscription));
  });
  if (chooses(context)) keep_chosen_rows(listing, context, has_file);
  for (const std::string& name : context.clusters) {
    const auto has_name = [&](const ops::ListedCluster& row) {
      return core::equals_ignoring_case(row.target.cluster.name, name);
    };
    if (!has_file && std::ranges::none_of(listing.clusters, has_name))
      listing.errors.push_back({"no cluster is named " + name});
  }
  print_listing(context, listing, visible);
  return listing.errors.empty() ? Exit::Done : Exit::Failed;
}

}  // namespace

Command list_command() {
  const auto subscriptions = std::make_shared<std::vector<std::string>>();
  return {.name = "list",
          .summary = "List every cluster that the login can read, with or without a file. Only reads",
          .examples = R"(azkctl list
azkctl list -f clusters.yaml    # also show drift, and the clusters that are not in the file
azkctl list -o json)",
          .reads_file = true,
          .connects = true,
          .options = {{.names = "--subscription",
                       .help = "Only this subscription; may be repeated [all that the login can see]",
                       .target = subscriptions.get(),
                       .value_name = "GUID",
                       .takes_one = true}},
          .run = [subscriptions](Context& context) { return run_list(context, *subscriptions); }};
}

}  // namespace azkctl::cli
