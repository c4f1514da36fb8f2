#include "report/list.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/cost.h"

namespace azkctl::report {
namespace {

// In the order of ops::Drift.
constexpr auto drift_names =
    std::to_array<std::string_view>({"", "none", "changes", "refused", "unknown", "notInFile", "notCreated"});
constexpr auto drift_words =
    std::to_array<std::string_view>({"", "none", "", "refused", "unknown", "not in file", "not created"});

std::string or_dash(std::string_view text) { return text.empty() ? "-" : std::string(text); }

// The group shows only where the name does not tell the clusters apart.
std::vector<std::string> cells_of(const ops::ListedCluster& row, bool shares_its_name) {
  const config::Cluster& cluster = row.target.cluster;
  const catalog::Retirement* next = row.next_retirement;
  const bool runs = !row.version.empty();
  std::vector<std::string> cells{
      shares_its_name ? cluster.resource_group + "/" + cluster.name : cluster.name,
      fmt::format("{}{}", cluster.plane, row.is_ours ? "" : "*"),
      or_dash(row.version),
      or_dash(row.support_ends.substr(0, 7)),
      runs || row.nodes > 0 ? std::to_string(row.nodes) : "-",
      row.state,
      runs || row.nodes > 0 ? dollars(row.monthly) + (row.unpriced.empty() ? "" : "+") : "-"};
  if (row.drift != ops::Drift::NotCompared)
    cells.push_back(row.drift == ops::Drift::Changes ? core::counted(row.changes, "change")
                                                     : std::string(drift_words.at(std::to_underlying(row.drift))));
  cells.push_back(next != nullptr ? fmt::format("{} {}", next->ends.text.substr(0, 7), next->name) : "-");
  return cells;
}

std::string subscription_table(std::span<const ops::ListedCluster> clusters, const Style& style) {
  std::map<std::string, int, core::LessIgnoringCase> uses;
  for (const ops::ListedCluster& row : clusters) ++uses[row.target.cluster.name];
  std::vector<std::vector<std::string>> rows{{"NAME", "KIND", "VERSION", "SUPPORT", "NODES", "STATE", "MONTH"}};
  if (clusters.front().drift != ops::Drift::NotCompared) rows[0].emplace_back("DRIFT");
  rows[0].emplace_back("RETIRES");
  for (const ops::ListedCluster& row : clusters) rows.push_back(cells_of(row, uses[row.target.cluster.name] > 1));
  return table(rows, style);
}

Json text_if_any(std::string_view text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string list_text(std::span<const ops::ListedCluster> clusters,
                      const std::map<std::string, std::string>& subscriptions, const Style& style) {
  const auto share_one = [](const auto& a, const auto& b) { return a.target.subscription == b.target.subscription; };
  std::string text;
  for (const auto part : clusters | std::views::chunk_by(share_one)) {
    const std::string& id = part.front().target.subscription;
    const auto name = subscriptions.find(id);
    text += fmt::format("Subscription {}({})\n{}\n",
                        name != subscriptions.end() ? fmt::format("\"{}\" ", core::printable(name->second)) : "", id,
                        subscription_table(part, style));
  }
  const auto exists = [](const ops::ListedCluster& row) { return row.drift != ops::Drift::NotCreated; };
  const double monthly =
      std::ranges::fold_left(clusters | std::views::transform(&ops::ListedCluster::monthly), 0.0, std::plus());
  const auto count = std::ranges::count_if(clusters, exists);
  text += count == 0 ? "No clusters.\n"
                     : fmt::format("{}, {} a month at retail prices with today's nodes.\n",
                                   core::counted(count, "cluster"), dollars(monthly));
  if (!std::ranges::all_of(clusters, &ops::ListedCluster::is_ours)) text += "* Not made or adopted by azkctl.\n";
  if (std::ranges::any_of(clusters, [](const ops::ListedCluster& row) { return !row.unpriced.empty(); }))
    text += "+ The cost leaves out a part that the catalog has no price for; see `azkctl catalog update`.\n";
  return text;
}

Json list_json(std::span<const ops::ListedCluster> clusters) {
  Json list = Json::array();
  for (const ops::ListedCluster& row : clusters) {
    const config::Cluster& cluster = row.target.cluster;
    const catalog::Retirement* next = row.next_retirement;
    Json& item = list.emplace_back(
        Json{{"name", cluster.name},
             {"id", row.target.site().id.text()},
             {"subscription", row.target.subscription},
             {"resourceGroup", cluster.resource_group},
             {"location", cluster.location},
             {"kind", format_as(cluster.plane)},
             {"managed", row.is_ours},
             {"kubernetesVersion", text_if_any(row.version)},
             {"supportEnds", text_if_any(row.support_ends)},
             {"nextRetirement", next != nullptr ? Json{{"what", next->name}, {"ends", next->ends.text}} : Json()},
             {"nodes", row.nodes},
             {"state", row.state},
             {"monthlyUsd", rounded_to_cents(row.monthly)},
             {"unpriced", row.unpriced}});
    if (row.drift != ops::Drift::NotCompared)
      item.update({{"drift", drift_names.at(std::to_underlying(row.drift))}, {"changes", row.changes}});
  }
  return list;
}

}  // namespace azkctl::report
