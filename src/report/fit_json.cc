
#include <nlohmann/json.hpp>

#include "report/cost.h"
#include "report/diagnostics.h"
#include "report/fit.h"

namespace azkctl::report {
namespace {

Json usd(std::optional<double> amount) { return amount ? Json(rounded_to_cents(*amount)) : Json(); }

Json room_json(const scheduler::Room& room) {
  using namespace scheduler;
  return {{"millicores", room[Cpu]}, {"memoryBytes", room[Memory]}, {"storageBytes", room[Storage]},
          {"gpus", room[Gpus]},      {"pods", room[Pods]},          {"dataDisks", room[Disks]}};
}

Json workload_json(const placement::Fit& fit, std::size_t number) {
  const placement::WorkloadFit& row = fit.workloads[number];
  const workload::Workload& workload = row.workload;
  Json json{{"kind", workload.kind},
            {"namespace", workload.pod.namespace_name},
            {"name", workload.name},
            {"replicas", row.placed + row.pending},
            {"placed", row.placed},
            {"pending", row.pending},
            {"eligiblePools", Json::array()},
            {"pools", Json::object()},
            {"reasons", row.reasons},
            {"millicores", workload::amount_of(workload.pod.requests, "cpu")},
            {"memoryBytes", workload::amount_of(workload.pod.requests, "memory")}};
  for (const int pool : row.eligible_pools) json["eligiblePools"].push_back(fit.pools[pool].pool.name);
  for (const auto& [pool, pods] : row.pools) json["pools"][fit.pools[pool].pool.name] = pods;
  if (workload.range) json["range"] = {{"min", workload.range->min}, {"max", workload.range->max}};
  if (fit.peak) json["pendingAtPeak"] = fit.peak->pending[number];
  if (row.survivors) json["survivors"] = *row.survivors;
  return json;
}

Json pool_json(const placement::Fit& fit, std::size_t number) {
  const auto& [pool, nodes, allocatable, used] = fit.pools[number];
  Json json{{"name", pool.name},
            {"initialNodes", pool.initial},
            {"nodes", nodes},
            {"maxNodes", pool.most},
            {"vmSize", pool.size.name},
            {"os", pool.windows ? "Windows" : "Linux"},
            {"spot", pool.spot},
            {"allocatable", room_json(allocatable)},
            {"requested", room_json(used)},
            {"monthlyUsd", usd(monthly_of(pool.hourly, nodes))}};
  if (pool.provisioner) json["nodePool"] = pool.provisioner->name;
  if (fit.peak) json["nodesAtPeak"] = fit.peak->nodes[number];
  return json;
}

Json node_json(const placement::Fit& fit, const placement::NodeFit& node) {
  const scheduler::Group& group = fit.groups[node.group];
  Json json{{"name", node.name},
            {"pool", fit.pools[fit.sites[node.group].pool].pool.name},
            {"added", node.added},
            {"lost", group.unreachable},
            {"labels", {{workload::host_label, node.name}}},
            {"taints", Json::array()},
            {"allocatable", room_json(group.allocatable)},
            {"requested", room_json(node.used)},
            {"pods", Json::object()}};
  for (const auto& [key, value] : group.labels) json["labels"][key] = value;
  for (const auto& [key, value, effect] : group.taints)
    json["taints"].push_back({{"key", key}, {"value", value}, {"effect", effect}});
  for (const auto& [number, count] : node.pods) json["pods"][format_as(fit.workloads[number].workload)] = count;
  return json;
}

Json step_json(const placement::Fit& fit, const placement::Step& step) {
  Json json{{"workload", format_as(fit.workloads[step.workload].workload)},
            {"node", step.node ? Json(fit.nodes[*step.node].name) : Json()},
            {"feasible", Json::array()}};
  for (const int node : step.feasible) json["feasible"].push_back(fit.nodes[node].name);
  if (step.tied_to) json["tiedTo"] = fit.nodes[*step.tied_to].name;
  return json;
}

Json suggestion_json(const placement::Suggestion& suggestion, const FitCost& cost) {
  Json pools = Json::array();
  for (const placement::SuggestedPool& each : suggestion.pools) {
    pools.push_back({{"name", each.name},
                     {"vmSize", each.vm_size},
                     {"count", each.count},
                     {"monthlyUsd", usd(monthly_of(each.hourly, each.count))}});
    if (each.autoscale) pools.back()["autoscale"] = {{"min", each.autoscale->min}, {"max", each.autoscale->max}};
  }
  Json json{{"pools", std::move(pools)},
            {"monthlyUsd", usd(cost.suggested)},
            {"unplaced", suggestion.hopeless},
            {"cutShort", suggestion.cut_short},
            {"headroomPercent", suggestion.headroom},
            {"poolsWithoutHeadroom", suggestion.crowded}};
  if (suggestion.objection) json["objection"] = diagnostics_json({&*suggestion.objection, 1}).at(0);
  return json;
}

}  // namespace

Json fit_json(const placement::Fit& fit, bool with_nodes) {
  const FitCost cost = cost_of(fit);
  Json json{{"cluster", fit.cluster},
            {"workloads", Json::array()},
            {"systemWorkloads", Json::array()},
            {"pools", Json::array()},
            {"uncounted", fit.uncounted},
            {"diagnostics", diagnostics_json(fit.diagnostics)},
            {"cost",
             {{"initialMonthlyUsd", usd(cost.initial)},
              {"monthlyUsd", usd(cost.placed)},
              {"otherMonthlyUsd", usd(fit.other_monthly)},
              {"unpricedPools", cost.unpriced},
              {"leftOut", left_out(cost.unpriced_parts)}}}};
  for (std::size_t each = 0; each < fit.workloads.size(); ++each)
    json[fit.workloads[each].workload.system ? "systemWorkloads" : "workloads"].push_back(workload_json(fit, each));
  for (std::size_t each = 0; each < fit.pools.size(); ++each) json["pools"].push_back(pool_json(fit, each));
  if (fit.peak) json["cost"]["peakMonthlyUsd"] = usd(cost.peak);
  for (const placement::Loss& loss : fit.losses) json["lost"].push_back(format_as(loss));
  if (fit.suggestion) json["suggestion"] = suggestion_json(*fit.suggestion, cost);
  if (fit.trace) {
    Json& steps = json["trace"] = Json::array();
    for (const placement::Step& step : *fit.trace) steps.push_back(step_json(fit, step));
  }
  if (!with_nodes) return json;
  Json& nodes = json["nodes"] = Json::array();
  for (const placement::NodeFit& node : fit.nodes) nodes.push_back(node_json(fit, node));
  return json;
}

}  // namespace azkctl::report
