#include "report/review.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "report/cost.h"
#include "report/diagnostics.h"
#include "report/markdown.h"
#include "report/rehearsal.h"

namespace azkctl::report {
namespace {

using review::Cause;
using review::ClusterAction;
using review::ClusterChange;
using review::PoolAction;
using review::PoolChange;

// One cluster or pool. Only `title` and `causes` have the user's words.
struct Entry {
  std::string_view noun;
  std::string title;
  std::string_view verb;
  std::string consequence;
  std::vector<std::string> causes;
  bool is_harmful = false;
};

std::vector<std::string> cause_lines(std::span<const Cause> causes) {
  std::vector<std::string> lines;
  for (const Cause& each : causes)
    lines.push_back(each.to.empty() ? each.what : fmt::format("{}: {} -> {}", each.what, each.from, each.to));
  return lines;
}

std::string nodes_sentence(const PoolChange& pool) {
  const auto some = [&](int count, const std::string& noun) {
    return pool.is_counted ? core::counted(count, noun) : noun + "s";
  };
  const std::string lost = some(pool.nodes_disrupted(), "node");
  std::string made = some(pool.nodes_after, "new node");
  const std::string_view drained = pool.is_drained ? "drained first" : "not drained";
  const bool is_resized = pool.is_counted && pool.nodes_after != pool.nodes_before;
  const std::string left = is_resized ? fmt::format("; it ends with {}", pool.nodes_after) : "";
  switch (pool.action) {
    case PoolAction::Keep:
    case PoolAction::Update:
      return pool.is_counted ? "no node is added or removed" : "the plan does not show its count";
    case PoolAction::Create: return made;
    case PoolAction::ScaleUp: return some(pool.nodes_after - pool.nodes_before, "new node") + left;
    case PoolAction::ScaleDown: return fmt::format("{} deleted, {}{}", lost, drained, left);
    case PoolAction::Reimage: return fmt::format("{} reimaged in turn, {}{}", lost, drained, left);
    case PoolAction::Rotate:
      return fmt::format("{} deleted at once, {}; pods move to a temporary pool, and again to {}", lost, drained, made);
    case PoolAction::Replace:
      return fmt::format("{} deleted at once, {}, {} there is a pool of {}", lost, drained,
                         pool.creates_first ? "after" : "before", made);
    case PoolAction::Delete: return fmt::format("{} deleted at once, {}", lost, drained);
  }
  return {};
}

Entry entry_of(const PoolChange& pool) {
  constexpr auto verbs = config::words("kept", "updated", "created", "scaled up", "scaled down", "reimaged", "rotated",
                                       "replaced", "deleted");
  const std::string_view condition = pool.is_refused    ? "once the error is fixed, "
                                     : !pool.is_certain ? "if the value turns out to differ, "
                                                        : "";
  return {.noun = "pool",
          .title = pool.former_name.empty() ? pool.name : pool.former_name,
          .verb = verbs.at(std::to_underlying(pool.action)),
          .consequence = fmt::format("{}{}", condition, nodes_sentence(pool)),
          .causes = cause_lines(pool.causes),
          .is_harmful = pool.action >= PoolAction::Rotate};
}

std::string consequence_for(const ClusterChange& cluster) {
  if (cluster.is_lost()) return "all that runs in it is lost, and so are the disks in its node resource group";
  if (!cluster.upgrade) return {};
  const bool renews_nodes =
      std::ranges::any_of(cluster.pools, [](const PoolChange& each) { return each.action >= PoolAction::Reimage; });
  return fmt::format("the control plane goes from {} to {}{}", cluster.upgrade->from, cluster.upgrade->to,
                     renews_nodes ? "" : ", and the nodes keep their version");
}

Entry entry_of(const ClusterChange& cluster) {
  constexpr auto verbs = config::words("kept", "updated", "created", "replaced", "deleted");
  const std::string where = cluster.is_elsewhere ? "outside this plan" : cluster.address;
  return {.noun = "cluster",
          .title = cluster.name.empty() ? where : fmt::format("{} ({})", cluster.name, where),
          .verb = verbs.at(std::to_underlying(cluster.action)),
          .consequence = consequence_for(cluster),
          .causes = cause_lines(cluster.causes),
          .is_harmful = cluster.is_lost()};
}

std::string entry_text(const Entry& entry, std::string_view indent, const Style& style) {
  std::string text = fmt::format("{}{} {}: {}{}{}\n", indent, entry.noun, core::printable(entry.title),
                                 style(entry.is_harmful ? Tone::Bad : Tone::Strong, entry.verb),
                                 entry.consequence.empty() ? "" : "; ", entry.consequence);
  for (const std::string& cause : entry.causes) text += fmt::format("{}    {}\n", indent, core::printable(cause));
  return text;
}

std::string entry_markdown(const Entry& entry, std::string_view cluster) {
  std::string text = fmt::format("**{}** {} {}", entry.verb, entry.noun, code_span(entry.title));
  if (!cluster.empty()) text += " of " + code_span(cluster);
  if (!entry.consequence.empty()) text += ": " + entry.consequence;
  if (!entry.causes.empty()) text += ". Cause: " + code_span(core::join(entry.causes, "; "));
  return text;
}

// Counts the nodes that are drained, or else those that are removed without a drain. Empty if there are none.
std::string nodes_tally(const review::Review& review, bool are_drained) {
  std::int64_t nodes = 0;
  bool is_counted = true;
  for (const ClusterChange& cluster : review.clusters) {
    for (const PoolChange& pool : cluster.pools) {
      if (pool.is_drained != are_drained || pool.action < PoolAction::ScaleDown) continue;
      nodes += pool.nodes_disrupted();
      is_counted &= pool.is_counted;
    }
  }
  if (is_counted && nodes == 0) return {};
  return fmt::format("{} {}", is_counted ? core::counted(nodes, "node") : "nodes",
                     are_drained ? "drained" : "removed without a drain");
}

std::string review_tally(const review::Review& review) {
  if (review.clusters.empty() && !review.fails())
    return review.unchecked.empty() ? "No change to AKS" : "No change to AKS in what was checked";
  const std::int64_t errors =
      std::ranges::count(review.diagnostics, core::Severity::Error, &core::Diagnostic::severity);
  std::vector<std::string> parts{errors == 0 ? "No error" : core::counted(errors, "error")};
  if (const std::int64_t lost = std::ranges::count_if(review.clusters, &ClusterChange::is_lost); lost > 0)
    parts.push_back(core::counted(lost, "cluster") + " lost");
  parts.append_range(std::array{nodes_tally(review, false), nodes_tally(review, true)});
  if (review.workloads) {
    const std::int64_t outages = review.workloads->outages();
    const std::int64_t gaps =
        std::ranges::count(review.workloads->findings, rehearsal::Verdict::Gap, &rehearsal::Finding::verdict);
    if (outages > 0) parts.push_back(core::counted(outages, "outage"));
    if (outages == 0 && review.workloads->is_complete) parts.emplace_back("no outage");
    if (gaps > 0) parts.push_back(core::counted(gaps, "workload") + " down until new pods start");
  }
  std::erase(parts, "");
  return core::join(parts, ", ");
}

std::string workloads_text(const review::Review& review, const Style& style) {
  if (!review.workloads) return {};
  const std::vector<rehearsal::Finding>& findings = review.workloads->findings;
  std::string sentences = findings_text(findings, review.workloads->removed_apis, style);
  if (findings.empty()) return sentences;
  return findings_table(findings, most_findings_in_plan, style) + (sentences.empty() ? "" : "\n") + sentences;
}

Json causes_json(std::span<const Cause> causes) {
  Json list = Json::array();
  for (const Cause& each : causes) {
    Json& item = list.emplace_back(Json{{"what", each.what}});
    if (!each.to.empty()) item.update({{"from", each.from}, {"to", each.to}});
  }
  return list;
}

Json pool_json(const PoolChange& pool) {
  const auto shown = [&](int nodes) { return pool.is_counted ? Json(nodes) : Json(); };
  Json item{{"address", pool.address},
            {"name", pool.name},
            {"action", format_as(pool.action)},
            {"nodesBefore", shown(pool.nodes_before)},
            {"nodesAfter", shown(pool.nodes_after)},
            {"nodesDisrupted", shown(pool.nodes_disrupted())},
            {"drained", pool.is_drained},
            {"certain", pool.is_certain},
            {"refused", pool.is_refused},
            {"causes", causes_json(pool.causes)}};
  if (!pool.former_name.empty()) item["formerName"] = pool.former_name;
  if (!pool.temporary_name.empty()) item["temporaryName"] = pool.temporary_name;
  return item;
}

Json cluster_json(const ClusterChange& cluster) {
  Json item{{"address", cluster.address},
            {"name", cluster.name},
            {"action", format_as(cluster.action)},
            {"causes", causes_json(cluster.causes)},
            {"pools", Json::array()}};
  if (cluster.upgrade)
    item["upgrade"] = {{"from", fmt::to_string(cluster.upgrade->from)}, {"to", fmt::to_string(cluster.upgrade->to)}};
  for (const PoolChange& pool : cluster.pools) item["pools"].push_back(pool_json(pool));
  return item;
}

}  // namespace

std::string review_text(const review::Review& review, std::string_view diagnostics, const Style& style) {
  std::vector<std::string> paragraphs;
  for (const ClusterChange& cluster : review.clusters) {
    std::string& text = paragraphs.emplace_back(entry_text(entry_of(cluster), "", style));
    for (const PoolChange& pool : cluster.pools) text += entry_text(entry_of(pool), "  ", style);
  }
  paragraphs.emplace_back(diagnostics);
  paragraphs.push_back(workloads_text(review, style));
  std::string& last = paragraphs.emplace_back();
  for (const std::string& each : review.unchecked) last += labelled_line(Tone::Info, "not checked", each, style);
  last += cost_change_text(review.cost) + style(review.fails() ? Tone::Bad : Tone::Good, review_tally(review)) + ".\n";
  std::erase(paragraphs, "");
  return core::join(paragraphs, "\n");
}

// What cannot be undone comes first, so that no limit cuts it off.
std::string review_markdown(const review::Review& review, std::string_view diagnostics) {
  constexpr std::size_t room_for_each_part = 14'000;
  constexpr std::string_view command = "review";
  std::multimap<int, std::string> changes;
  for (const ClusterChange& cluster : review.clusters) {
    changes.emplace(cluster.is_lost() ? 0 : 2, entry_markdown(entry_of(cluster), ""));
    const std::string owner = review.clusters.size() > 1 ? entry_of(cluster).title : "";
    for (const PoolChange& pool : cluster.pools) {
      const Entry entry = entry_of(pool);
      changes.emplace(entry.is_harmful ? 1 : 2, entry_markdown(entry, owner));
    }
  }
  std::string text = fmt::format("### Terraform and AKS: {}\n", review_tally(review));
  if (const std::string cost = cost_change_text(review.cost); !cost.empty()) text += "\n" + code_span(cost) + "\n";
  text += bullets({std::from_range, changes | std::views::values}, room_for_each_part, command);
  const auto add_section = [&](std::string_view heading, std::string_view lines) {
    if (!lines.empty())
      text += fmt::format("\n#### {}\n\n{}", heading, code_block(lines, "text", room_for_each_part, command));
  };
  add_section("Findings", diagnostics);
  add_section("Workloads", workloads_text(review, {}));
  add_section("Not checked", core::join(review.unchecked, "\n"));
  return text;
}

Json review_json(const review::Review& review) {
  Json result{{"passed", !review.fails()},
              {"clusters", Json::array()},
              {"diagnostics", diagnostics_json(review.diagnostics)},
              {"cost", cost_change_json(review.cost)},
              {"notChecked", review.unchecked}};
  for (const ClusterChange& cluster : review.clusters) result["clusters"].push_back(cluster_json(cluster));
  if (!review.workloads) return result;
  result["rehearsal"] = findings_json(review.workloads->findings);
  result["removedApis"] = removed_apis_json(review.workloads->removed_apis);
  return result;
}

}  // namespace azkctl::report
