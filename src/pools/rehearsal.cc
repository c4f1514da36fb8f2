#include "pools/rehearsal.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/cloud_provider.h"
#include "clients/kube/lease.h"
#include "fit/rehearsal/rehearse.h"
#include "pools/live_scene.h"

namespace azkctl::pools {
namespace {

using rehearsal::Finding;
using rehearsal::Verdict;

// Azure's own drain heeds budgets whatever our flags say. It is azkctl that waits for an annotated pod before it.
rehearsal::Manner manner_with(rehearsal::Manner manner, const ApplyOptions& options) {
  const Drain drain = options.draining.manner;
  manner.drains = manner.drains && (manner.by_azure || drain != Drain::Skip);
  manner.heeds_budgets = manner.heeds_budgets && (manner.by_azure || drain == Drain::Evict);
  manner.heeds_pins = drain == Drain::Evict && !options.infra_only;
  manner.may_lose_bare_pods = drain != Drain::Evict;
  return manner;
}

rehearsal::Moves moves_of(std::span<const NodeMove> declared, const LiveScene& live, const ApplyOptions& options) {
  rehearsal::Moves moves;
  for (const NodeMove& each : declared) {
    rehearsal::Move& move = moves.emplace_back(each.move);
    move.step = static_cast<int>(moves.size()) - 1;
    move.manner = manner_with(move.manner, options);
    if (each.pick)
      move.nodes.emplace(std::from_range, each.pick(live.nodes) | std::views::transform(&kube::Node::name));
  }
  return moves;
}

// One line for all that have the same remedy, since a cluster may run hundreds of single replicas.
void warn_of_gaps(std::span<const Finding> findings, engine::Remarks& warnings) {
  std::map<std::string, std::vector<std::string>> titles;
  for (const Finding& each : findings) {
    if (each.verdict == Verdict::Gap) titles[each.remedy].push_back(each.title());
  }
  for (const auto& [remedy, names] : titles)
    warnings.add(fmt::format("{} may have no ready pod while new ones start; {}", engine::first_few(names), remedy));
}

// The live checks then ask for the quota and the addresses of those nodes.
void note_growth(Job& job, const blueprint::Site& site, const std::map<std::string, int>& grown) {
  for (const config::NodePool& pool : site.cluster.node_pools) {
    if (!grown.contains(pool.name)) continue;
    std::vector<Disruption>& disruptions = job.disruptions[site.id];
    const auto known = std::ranges::find(disruptions, pool.name, &Disruption::pool);
    Disruption& disruption = known != disruptions.end() ? *known : disruptions.emplace_back(pool.name);
    disruption.wanted = std::max(disruption.wanted, grown.at(pool.name));
  }
}

// Losing the pods of a pruned workload is no outage. But pruning comes last, so those pods may still hold up the drains
// before it. `go_first`: every move is the deletion of a pruned pool, which comes as late.
void overlook_pruned(rehearsal::Scene& scene, const IsPruned& is_pruned, bool go_first) {
  std::vector<bool> goes;
  for (workload::Workload& each : scene.workloads) {
    const std::string version = each.is_bare() ? "v1" : each.is_batch() ? "batch/v1" : "apps/v1";
    goes.push_back(is_pruned({version, each.kind, each.pod.namespace_name, each.name}) ||
                   is_pruned({"v1", "Namespace", "", each.pod.namespace_name}));
    if (goes.back() && go_first) each.pod.hold = "it is pruned";
  }
  for (rehearsal::Pod& pod : scene.pods) {
    if (!goes[pod.workload]) continue;
    if (pod.health == rehearsal::Health::Ready) pod.health = rehearsal::Health::Starting;
    if (go_first) pod.node = rehearsal::no_node;
  }
}

// When a cluster shrinks, the same plan lowers the replicas of a built-in add-on that needs a node for each.
bool keeps_the_replicas_it_will_have(const config::Cluster& cluster, const Finding& finding) {
  const std::optional<int> replicas = blueprint::built_in_replicas(cluster, finding.namespace_name, finding.name);
  return finding.verdict == Verdict::NoPlace && replicas && finding.fewest_ready >= *replicas;
}

Result<> play(Job& job, const blueprint::Site& site, ClusterApi& api, std::span<const NodeMove> declared,
              const ApplyOptions& options, const IsPruned& is_pruned) {
  const kube::Client client = TRY(api.client());
  TRY(client.brief(probe_timeout).get("/version"));
  // A plan that drains must not run once another run has come between.
  const auto drains = [&](const engine::Step& step) { return step.resource.owner == site.owner && step.nodes > 0; };
  if (!options.infra_only && std::ranges::any_of(job.steps, drains)) {
    if (const auto lease = kube::read_lease(client)) job.lease_revisions[site.id] = lease->revision;
  }
  if (const auto faults = placement::check_layout(site.cluster, options.catalog); !faults.empty())
    return fail(faults.front().message);

  LiveScene live = TRY(read_scene(client, options.catalog));
  const auto deletes = [&](const NodeMove& each) { return job.steps.at(each.step).action == engine::Action::Delete; };
  overlook_pruned(live.scene, is_pruned, std::ranges::all_of(declared, deletes));
  const rehearsal::Moves moves =
      add_pools(live.scene, site.cluster, options.catalog, moves_of(declared, live, options));
  rehearsal::Rehearsal found = rehearsal::rehearse(live.scene, moves);
  note_growth(job, site, found.grown);
  std::erase_if(found.findings, std::bind_front(keeps_the_replicas_it_will_have, std::cref(site.cluster)));
  if (found.is_all_well()) return {};
  for (Finding& each : found.findings) {
    each.cluster = site.cluster.name;
    if (each.is_outage) {
      job.steps.at(declared[each.step].step)
          .effects.push_back({.harm = engine::Harm::Outage, .what = each.sentence(), .remedy = each.remedy});
    } else if (each.verdict > Verdict::Gap) {
      job.warnings.add(fmt::format("{}; {}", each.sentence(), each.remedy));
    }
  }
  warn_of_gaps(found.findings, job.warnings);
  job.findings.append_range(std::views::as_rvalue(found.findings));
  return {};
}

}  // namespace

void declare_move(Job& job, const engine::Step& step, rehearsal::Move move, NodePick pick) {
  job.node_moves.push_back({step.key(), std::move(move), std::move(pick)});
}

Result<> rehearse(Job& job, const blueprint::Site& site, ClusterApi& api, const ApplyOptions& options,
                  const IsPruned& is_pruned) {
  std::vector<NodeMove> declared = job.node_moves;
  std::erase_if(declared, [&](const NodeMove& each) {
    const engine::Step* step = job.steps.find(each.step);
    return step == nullptr || step->resource.owner != site.owner || step->action == engine::Action::Refuse;
  });
  if (declared.empty()) return {};
  const Result<> played = play(job, site, api, declared, options, is_pruned);
  if (played || played.error().code == core::codes::interrupted) return played;
  job.warnings.add(fmt::format("the plan's effect on the workloads of {} is not checked: {}", site.cluster.name,
                               played.error().message));
  return {};
}

}  // namespace azkctl::pools
