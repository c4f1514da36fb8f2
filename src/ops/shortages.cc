#include "ops/shortages.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/core/azure_types.h"
#include "clients/arm/failure.h"
#include "rules/check.h"
#include "rules/live/facts.h"
#include "rules/machines.h"

namespace azkctl::ops {
namespace {

// Whether the step upgrades or renews the nodes of this pool. Such a step has no origin in the file.
bool works_on_pool(const Job& job, const engine::Step& step, const blueprint::Site& site, const std::string& pool) {
  return step.resource.id.lies_within(site.pool(pool)) ||
         std::ranges::any_of(job.node_moves, [&](const NodeMove& each) {
           return each.step == step.key() && each.move.kind == rehearsal::Move::Kind::Renew &&
                  rules::name_for_rules(each.move.pool) == pool;
         });
}

// The pools that the failed step may be about. A new AKS cluster's request has several, and only Azure's message can
// tell which of them it is.
std::vector<rules::Machines> machines_behind(const Job& job, const engine::Step& step, const Error& error,
                                             const Target& target) {
  const blueprint::Site site = target.site();
  std::vector<rules::Machines> all = rules::machines_of(target.cluster);
  const auto those = [&](const auto& fits) { return all | std::views::filter(fits) | std::ranges::to<std::vector>(); };
  for (std::vector<rules::Machines> found :
       {those([&](const rules::Machines& each) { return each.path == step.resource.origin; }),
        those([&](const rules::Machines& each) { return works_on_pool(job, step, site, each.name); }),
        those([&](const rules::Machines& each) { return error.message.contains(fmt::format("'{}'", each.name)); }),
        those(
            [&](const rules::Machines& each) { return core::contains_ignoring_case(error.message, each.vm_size); })}) {
    if (!found.empty()) return found;
  }
  return all;
}

std::string alternatives_for(arm::Shortage shortage, const config::Cluster& cluster, const rules::Machines& machines,
                             const catalog::Catalog& catalog) {
  std::vector<std::string> alternatives;
  const std::vector<catalog::Size> sizes = rules::substitutes(cluster, catalog, machines.path);
  if (!sizes.empty())
    alternatives.push_back(fmt::format(
        "vmSize: {}", fmt::join(sizes | std::views::take(3) | std::views::transform(&catalog::Size::name), " or ")));
  const std::optional<catalog::Offer> offer = catalog.offer(cluster.location, machines.vm_size);
  catalog::Zones zones = offer && offer->zones ? *offer->zones : catalog::Zones();
  std::erase_if(zones, [&](int zone) { return std::ranges::contains(machines.zones, zone); });
  if (shortage == arm::Shortage::Capacity && !machines.zones.empty())
    alternatives.push_back(zones.empty() ? "fewer zones" : fmt::format("zones: [{}]", fmt::join(zones, ", ")));
  return core::join(alternatives, ", or ");
}

}  // namespace

void suggest_sizes_and_zones(const Job& job, std::span<const Target> targets, const catalog::Catalog& catalog,
                             std::span<engine::Outcome> outcomes) {
  std::map<std::pair<std::string, arm::Shortage>, std::string> known;  // Hundreds of VMs may fail alike.
  for (const auto& [step, outcome] : std::views::zip(job.steps, outcomes)) {
    const arm::Shortage shortage = arm::shortage_in(outcome.error);
    if (shortage == arm::Shortage::None) continue;
    const auto target =
        std::ranges::find(targets, step.resource.owner, [](const Target& each) { return each.site().owner; });
    if (target == targets.end()) continue;
    std::map<std::string, std::vector<std::string>> pools_by_alternatives;
    for (const rules::Machines& machines : machines_behind(job, step, outcome.error, *target) | std::views::take(3)) {
      const auto [alternatives, is_new] = known.try_emplace({step.resource.owner + machines.path, shortage});
      if (is_new) alternatives->second = alternatives_for(shortage, target->cluster, machines, catalog);
      if (!alternatives->second.empty()) pools_by_alternatives[alternatives->second].push_back(machines.name);
    }
    std::vector<std::string> parts;
    parts.reserve(pools_by_alternatives.size() + 2);
    for (const auto& [alternatives, pools] : pools_by_alternatives)
      parts.push_back(fmt::format("for {} try {}", fmt::join(pools, " and "), alternatives));
    parts.emplace_back(shortage == arm::Shortage::Capacity ? "Azure may also have room later"
                                                           : "each VM family has its own quota within the region's "
                                                             "total quota; `azkctl check --live` shows what is left");
    if (!outcome.error.help.empty()) parts.push_back(outcome.error.help);
    outcome.error.help = core::join(parts, "; ");
  }
}

}  // namespace azkctl::ops
