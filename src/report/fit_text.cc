#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "engine/gate.h"
#include "report/cost.h"
#include "report/fit.h"

namespace azkctl::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string bar(const scheduler::Room& used, const scheduler::Room& whole, scheduler::Resource resource) {
  constexpr std::int64_t cells = 10;
  if (whole[resource] <= 0) return {};
  const std::int64_t percent = std::min(100L, ((used[resource] * 100) + (whole[resource] / 2)) / whole[resource]);
  std::string text;
  for (std::int64_t cell = 0; cell < cells; ++cell) text += (cell * 100) + 50 <= percent * cells ? "█" : "░";
  return fmt::format("{} {:>3}%", text, percent);
}

std::string monthly_text(std::optional<double> hourly, int nodes) {
  const std::optional<double> amount = monthly_of(hourly, nodes);
  return amount ? dollars(*amount) : "unknown";
}

std::string workloads_table(const placement::Fit& fit, const Style& style) {
  const bool after_loss = !fit.losses.empty();
  Rows rows{{"WORKLOAD", "PODS", "PLACED", "PENDING", "POOLS"}};
  if (after_loss) rows[0] = {"WORKLOAD", "PODS", "SURVIVE", "RESTART", "PENDING", "POOLS"};
  for (const placement::WorkloadFit& each : fit.workloads) {
    if (each.workload.system) continue;
    std::string pods = fmt::to_string(each.placed + each.pending);
    if (const auto& range = each.workload.range) pods += fmt::format(" ({} to {})", range->min, range->max);
    std::vector<std::string> pools;
    pools.reserve(each.pools.size());
    for (const auto& [pool, count] : each.pools)
      pools.push_back(fmt::format("{} {}", fit.pools[pool].pool.name, count));
    auto& row = rows.emplace_back(std::vector{format_as(each.workload), pods});
    if (after_loss) row.push_back(fmt::to_string(each.survivors.value_or(0)));
    row.append_range(std::vector{fmt::to_string(each.placed - each.survivors.value_or(0)), fmt::to_string(each.pending),
                                 core::join(pools, ", ")});
  }
  return rows.size() > 1 ? table(rows, style) : "The files have no workloads.\n";
}

std::string pools_table(const placement::Fit& fit, const Style& style) {
  Rows rows{{"POOL", "SIZE", "NODES", "CPU", "MEMORY", "PODS", "MONTH"}};
  for (const auto& [pool, nodes, whole, used] : fit.pools) {
    if (pool.provisioner && nodes == 0) continue;
    rows.push_back({pool.name, pool.size.name + (pool.windows ? " Windows" : "") + (pool.spot ? " Spot" : ""),
                    nodes == pool.initial ? fmt::to_string(nodes) : fmt::format("{} -> {}", pool.initial, nodes),
                    bar(used, whole, scheduler::Cpu), bar(used, whole, scheduler::Memory),
                    fmt::format("{}/{}", used[scheduler::Pods], whole[scheduler::Pods]),
                    monthly_text(pool.hourly, nodes)});
  }
  return table(rows, style);
}

std::string nodes_table(const placement::Fit& fit, const Style& style) {
  Rows rows{{"NODE", "ZONE", "CPU", "MEMORY", "PODS"}};
  std::vector<const placement::NodeFit*> nodes;
  nodes.reserve(fit.nodes.size());
  for (const placement::NodeFit& node : fit.nodes) nodes.push_back(&node);
  std::ranges::stable_sort(nodes, {}, [&](const placement::NodeFit* node) { return fit.sites[node->group].pool; });
  for (const placement::NodeFit* node : nodes) {
    const scheduler::Group& group = fit.groups[node->group];
    const int zone = fit.sites[node->group].zone;
    std::vector<std::string> pods;
    for (const auto& [number, count] : node->pods) {
      const workload::Workload& workload = fit.workloads[number].workload;
      if (!workload.system) pods.push_back(count == 1 ? workload.name : fmt::format("{} x{}", workload.name, count));
    }
    rows.push_back({node->name + (group.unreachable ? " (lost)"
                                  : node->added     ? " (added)"
                                                    : ""),
                    zone == 0 ? "" : fmt::to_string(zone), bar(node->used, group.allocatable, scheduler::Cpu),
                    bar(node->used, group.allocatable, scheduler::Memory), core::join(pods, ", ")});
  }
  return table(rows, style);
}

std::string trace_table(const placement::Fit& fit, const Style& style) {
  Rows rows{{"TURN", "WORKLOAD", "NODE", "COULD TAKE IT"}};
  for (const placement::Step& step : *fit.trace) {
    const workload::Workload& workload = fit.workloads[step.workload].workload;
    rows.push_back({fmt::to_string(rows.size()), format_as(workload), step.node ? fit.nodes[*step.node].name : "none",
                    core::counted(std::ssize(step.feasible), "node")});
  }
  return table(rows, style);
}

std::string pending_text(const placement::Fit& fit, const Style& style) {
  std::string text;
  for (const placement::WorkloadFit& each : fit.workloads) {
    if (each.workload.system || each.pending == 0) continue;
    const workload::Origin& origin = each.workload.origin;
    text += fmt::format("\n{} {}, {} of {} ({}{})\n", style(Tone::Bad, "Pending:"),
                        core::printable(format_as(each.workload)), each.pending,
                        core::counted(each.placed + each.pending, "pod"), core::printable(origin.file),
                        origin.position.line > 0 ? fmt::format(":{}", origin.position.line) : "");
    for (const std::string& reason : each.reasons) text += fmt::format("  {}\n", core::printable(reason));
  }
  return text;
}

std::string suggestion_table(const placement::Fit& fit, const Style& style) {
  Rows rows{{"POOL", "SUGGESTED SIZE", "COUNT", "MONTH", "NOW"}};
  for (std::size_t number = 0; const auto& [name, size, count, hourly, autoscale, nodes_now] : fit.suggestion->pools) {
    const placement::Pool& now = fit.pools[number++].pool;
    const std::string range = autoscale ? fmt::format(" (autoscale {} to {})", autoscale->min, autoscale->max) : "";
    rows.push_back({name, size, fmt::to_string(count) + range, monthly_text(hourly, count),
                    fmt::format("{} x {}, {}", nodes_now, now.size.name, monthly_text(now.hourly, nodes_now))});
  }
  return table(rows, style);
}

std::string suggestion_text(const placement::Fit& fit, const Style& style) {
  const placement::Suggestion& suggestion = *fit.suggestion;
  if (const auto& objection = suggestion.objection) {
    return core::printable(fmt::format(
               "Nothing is suggested, because `check` finds a problem in the pools that would place every pod: {} [{}]",
               objection->message, objection->rule)) +
           (objection->help.empty() ? "\n" : fmt::format("\n  help: {}\n", core::printable(objection->help)));
  }
  const FitCost cost = cost_of(fit);
  std::string text = suggestion_table(fit, style);
  text += core::printable(fmt::format(
              "This places {}{} for {} a month in all ({}), with {} to spare.",
              suggestion.hopeless.empty() ? "everything" : "all that can be placed",
              fit.losses.empty() ? "" : fmt::format(", also after losing {},", fmt::join(fit.losses, " and ")),
              dollars(*cost.suggested), dollars(*cost.suggested - cost.before_suggestion, true),
              suggestion.headroom == 0 ? "no room"
                                       : fmt::format("{}% of each pool's CPU and memory", suggestion.headroom))) +
          "\n";
  if (!suggestion.crowded.empty())
    text += core::printable(
                fmt::format("No size or count leaves that much free in {}.", fmt::join(suggestion.crowded, ", "))) +
            "\n";
  if (!suggestion.hopeless.empty())
    text += core::printable(fmt::format("No size or count helps {}.", fmt::join(suggestion.hopeless, ", "))) + "\n";
  if (suggestion.cut_short) text += "The search was cut short, so something cheaper may exist.\n";
  return text;
}

}  // namespace

std::string fit_text(const placement::Fit& fit, bool with_nodes, const Style& style) {
  std::string text;
  if (!fit.losses.empty())
    text += core::printable(fmt::format("After losing {}:", fmt::join(fit.losses, " and "))) + "\n\n";
  text += workloads_table(fit, style) + "\n" + pools_table(fit, style);
  if (with_nodes) text += "\n" + nodes_table(fit, style);
  if (fit.trace) text += "\n" + trace_table(fit, style);
  text += pending_text(fit, style);
  if (fit.suggestion) text += "\n" + suggestion_text(fit, style);
  return text;
}

std::string fit_summary(const placement::Fit& fit, const Style& style) {
  const FitCost cost = cost_of(fit);
  int nodes = 0;
  for (const placement::PoolFit& each : fit.pools) nodes += each.nodes;
  const auto added = std::ranges::count(fit.nodes, true, &placement::NodeFit::added);
  const std::string verdict = fmt::format(
      "{} placed, {} pending{}.", core::counted(fit.placed(), "pod"), fit.pending(),
      fit.uncounted.empty() ? "" : ", not counting the pods of " + core::printable(engine::first_few(fit.uncounted)));
  const Tone tone = fit.pending() > 0 ? Tone::Bad : fit.uncounted.empty() ? Tone::Good : Tone::Caution;
  std::string text = fmt::format("{} {}, and {} a month in all", style(tone, verdict), core::counted(nodes, "node"),
                                 dollars(cost.placed));
  if (added > 0)
    text += fmt::format("; {} adds {}", fit.pools.back().pool.provisioner ? "node auto-provisioning" : "the autoscaler",
                        added);
  if (added > 0 && fit.losses.empty()) text += fmt::format(" ({})", dollars(cost.placed - cost.initial, true));
  if (!cost.unpriced_parts.empty())
    text += core::printable("; no price is known for " + core::join(cost.unpriced_parts, ", "));
  if (fit.peak) {
    text += fmt::format(".\nAt every maxReplicas: {} pending, {}, and {} a month in all",
                        std::ranges::fold_left(fit.peak->pending, 0L, std::plus()),
                        core::counted(std::ranges::fold_left(fit.peak->nodes, 0, std::plus()), "node"),
                        dollars(*cost.peak));
  }
  return text + ".\n";
}

}  // namespace azkctl::report
