#include "report/health.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::report {
namespace {

std::string pool_table(const planes::Health& health, const Style& style) {
  std::vector<std::vector<std::string>> rows{
      {"POOL", "MODE", "SIZE", "OS", "READY", "AUTOSCALE", "VERSION", "STATE", "IMAGE AGE"}};
  for (const planes::PoolHealth& pool : health.pools) {
    rows.push_back({pool.name, pool.mode, pool.vm_size + (pool.spot ? " (Spot)" : ""), pool.os,
                    fmt::format("{}/{}", pool.ready ? fmt::to_string(*pool.ready) : "?", pool.count),
                    pool.autoscale ? fmt::format("{}-{}", pool.autoscale->min, pool.autoscale->max) : "-", pool.version,
                    pool.state, pool.image_age ? core::counted(pool.image_age->count(), "day") : "-"});
  }
  return table(rows, style);
}

std::string node_table(const planes::Health& health, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"NODE", "POOL", "STATUS", "VERSION"}};
  for (const kube::Node& node : health.nodes) {
    rows.push_back({node.name, node.pool,
                    fmt::format("{}{}", node.ready ? "Ready" : "NotReady", node.cordoned ? ", cordoned" : ""),
                    node.version});
  }
  return table(rows, style);
}

std::string expiry_table(const planes::Health& health, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"CREDENTIAL", "ENDS"}};
  for (const auto& [what, end] : health.expiries) rows.push_back({what, core::timestamp(end)});
  return table(rows, style);
}

}  // namespace

std::string health_text(const planes::Health& health, const Style& style) {
  std::string text =
      fmt::format("{}: {}\n", style(Tone::Strong, "cluster " + health.name),
                  health.problems.empty() ? style(Tone::Good, health.state) : style(Tone::Bad, health.state));
  if (!health.location.empty())
    text +=
        core::printable(fmt::format("Kubernetes {} in {}, at {}", health.version, health.location, health.endpoint)) +
        "\n";
  if (!health.support_ends.empty()) text += fmt::format("End of support for this minor: {}\n", health.support_ends);
  if (health.last_backup) text += fmt::format("Newest backup: {}\n", core::timestamp(*health.last_backup));
  if (!health.pools.empty()) text += "\n" + pool_table(health, style);
  if (!health.nodes.empty()) text += "\n" + node_table(health, style);
  if (!health.expiries.empty()) text += "\n" + expiry_table(health, style);
  if (!health.pools.empty() && !(health.problems.empty() && health.notes.empty() && health.retirements.empty()))
    text += "\n";
  for (const std::string& problem : health.problems) text += labelled_line(Tone::Bad, "problem", problem, style);
  for (const rules::Notice& notice : health.retirements)
    text += labelled_line(Tone::Caution, "warning", format_as(notice), style);
  for (const std::string& note : health.notes) text += labelled_line(Tone::Info, "note", note, style);
  return text;
}

Json health_json(const planes::Health& health) {
  Json pools = Json::array();
  for (const planes::PoolHealth& pool : health.pools) {
    pools.push_back(
        {{"name", pool.name},
         {"mode", pool.mode},
         {"vmSize", pool.vm_size},
         {"os", pool.os},
         {"spot", pool.spot},
         {"kubernetesVersion", pool.version},
         {"state", pool.state},
         {"imageAgeDays", pool.image_age ? Json(pool.image_age->count()) : Json()},
         {"count", pool.count},
         {"ready", pool.ready ? Json(*pool.ready) : Json()},
         {"autoscale", pool.autoscale ? Json{{"min", pool.autoscale->min}, {"max", pool.autoscale->max}} : Json()}});
  }
  Json nodes = Json::array();
  for (const kube::Node& node : health.nodes) {
    nodes.push_back({{"name", node.name},
                     {"pool", node.pool},
                     {"ready", node.ready},
                     {"cordoned", node.cordoned},
                     {"version", node.version}});
  }
  Json expiries = Json::array();
  for (const auto& [what, end] : health.expiries) expiries.push_back({{"what", what}, {"ends", core::timestamp(end)}});
  Json retirements = Json::array();
  for (const rules::Notice& each : health.retirements) {
    retirements.push_back({{"rule", each.rule},
                           {"pool", each.pool.empty() ? Json() : Json(each.pool)},
                           {"message", each.message},
                           {"help", each.help}});
  }
  return {{"name", health.name},
          {"id", health.id.text()},
          {"location", health.location},
          {"kubernetesVersion", health.version},
          {"state", health.state},
          {"endpoint", health.endpoint},
          {"healthy", health.problems.empty()},
          {"problems", health.problems},
          {"notes", health.notes},
          {"supportEnds", health.support_ends.empty() ? Json() : Json(health.support_ends)},
          {"retirements", std::move(retirements)},
          {"lastBackup", health.last_backup ? Json(core::timestamp(*health.last_backup)) : Json()},
          {"expiries", std::move(expiries)},
          {"pools", std::move(pools)},
          {"nodes", std::move(nodes)}};
}

}  // namespace azkctl::report
