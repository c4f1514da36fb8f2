#include "ops/shortages.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/core/azure_types.h"
#include "clients/arm/failure.h"
#include "rules/check.h"
#include "rules/machines.h"

namespace azkctl::ops {
namespace {

// A new AKS cluster's request carries its pools, and a step that renews machines has the name of their pool.
std::vector<rules::Machines> machines_behind(const engine::Step& step, const Error& error,
                                             const config::Cluster& cluster) {
  std::vector<rules::Machines> all = rules::machines_of(cluster);
  const auto those = [&](const auto& fits) { return all | std::views::filter(fits) | std::ranges::to<std::vector>(); };
  for (std::vector<rules::Machines> found :
       {those([&](const rules::Machines& each) { return each.path == step.resource.origin; }),
        those([&](const rules::Machines& each) { return step.resource.label.ends_with(" " + each.name); }),
        those([&](const rules::Machines& each) { return error.message.contains(fmt::format("'{}'", each.name)); }),
        those(
            [&](const rules::Machines& each) { return core::contains_ignoring_case(error.message, each.vm_size); })}) {
    if (!found.empty()) return found;
  }
  return all;
}

std::string ways_round(arm::Shortage shortage, const config::Cluster& cluster, const rules::Machines& machines,
                       const catalog::Catalog& catalog) {
  std::vector<std::string> ways;
  const std::vector<catalog::Size> sizes = rules::substitutes(cluster, catalog, machines.path);
  if (!sizes.empty())
    ways.push_back(fmt::format(
        "vmSize: {}", fmt::join(sizes | std::views::take(3) | std::views::transform(&catalog::Size::name), " or ")));
  const std::optional<catalog::Offer> offer = catalog.offer(cluster.location, machines.vm_size);
  catalog::Zones zones = offer && offer->zones ? *offer->zones : catalog::Zones();
  std::erase_if(zones, [&](int zone) { return std::ranges::contains(machines.zones, zone); });
  if (shortage == arm::Shortage::Capacity && !machines.zones.empty())
    ways.push_back(zones.empty() ? "fewer zones" : fmt::format("zones: [{}]", fmt::join(zones, ", ")));
  return core::join(ways, ", or ");
}

}  // namespace

void suggest_what_is_on_offer(const Job& job, std::span<const Target> targets, const catalog::Catalog& catalog,
                              std::span<engine::Outcome> outcomes) {
  std::map<std::pair<std::string, arm::Shortage>, std::string> known;  // Hundreds of VMs may fail alike.
  for (const auto& [step, outcome] : std::views::zip(job.steps, outcomes)) {
    const arm::Shortage shortage = arm::shortage_in(outcome.error);
    if (shortage == arm::Shortage::None) continue;
    const auto target =
        std::ranges::find(targets, step.resource.owner, [](const Target& each) { return each.site().owner; });
    if (target == targets.end()) continue;
    std::map<std::string, std::vector<std::string>> pools_by_ways;
    for (const rules::Machines& machines :
         machines_behind(step, outcome.error, target->cluster) | std::views::take(3)) {
      const auto [ways, is_new] = known.try_emplace({step.resource.owner + machines.path, shortage});
      if (is_new) ways->second = ways_round(shortage, target->cluster, machines, catalog);
      if (!ways->second.empty()) pools_by_ways[ways->second].push_back(machines.name);
    }
    std::vector<std::string> parts;
    parts.reserve(pools_by_ways.size() + 2);
    for (const auto& [ways, pools] : pools_by_ways)
      parts.push_back(fmt::format("for {} try {}", fmt::join(pools, " and "), ways));
    parts.emplace_back(
        shortage == arm::Shortage::Capacity
            ? "Azure may also have room later"
            : "each family has its own quota within the region's; `azkctl check --live` shows what is left");
    if (!outcome.error.help.empty()) parts.push_back(outcome.error.help);
    outcome.error.help = core::join(parts, "; ");
  }
}

}  // namespace azkctl::ops
